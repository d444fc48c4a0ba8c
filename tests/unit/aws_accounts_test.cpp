#include "services/cloud/accounts.h"
#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class AwsAccountsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    QString accountIn(const QByteArray& content)
    {
        QStringList pairs;
        for (const auto& [variable, value] :
             cloud::readAccountFile("aws", m_box.write("account", content), "lab")) {
            pairs << variable.mid(4) + '=' + QString::fromUtf8(value.reveal());
        }
        return pairs.join(' ');
    }

private Q_SLOTS:
    void aFileIsReadAsPeopleHaveIt_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("account");
        const QString keys = "ACCESS_KEY_ID=AKIA1 SECRET_ACCESS_KEY=a/b+c";
        const auto add = [](const char* row, const QByteArray& content, const QString& account) {
            QTest::newRow(row) << content << account;
        };
        add("the console's CSV",
            "\xef\xbb\xbf"
            "Access key ID,Secret access key\r\nAKIA1,a/b+c\r\n",
            keys);
        add("a new user's CSV",
            "User name,Password,Access key ID,Secret access key,Console login "
            "link\nme,\"x,\"\"y\",AKIA1,a/b+c,https://a\n",
            keys);
        add("with no password", "User name,Password,Access key ID,Secret access key\nme,,AKIA1,a/b+c", keys);
        add("from a spreadsheet",
            "Keys;\r\n;\r\n\"Access key ID\";\"Secret access key\"\r\n\r\n\"AKIA1\"; a/b+c\r\n;\r\n", keys);
        add("the other way round", "Secret access key\tAccess key ID\na/b+c\tAKIA1", keys);
        add("exported",
            "export AWS_ACCESS_KEY_ID=\"AKIA1\"\nexport AWS_SECRET_ACCESS_KEY=\"a/b+c\"\nexport "
            "AWS_SESSION_TOKEN=\"t==\"",
            keys + " SESSION_TOKEN=t==");
        add("of sts",
            R"({"Credentials": {"AccessKeyId": "AKIA1", "SecretAccessKey": "a/b+c", "SessionToken": "t"}})",
            keys + " SESSION_TOKEN=t");
        add("credentials",
            "[lab]\naws_access_key_id = AKIA1\naws_secret_access_key = a/b+c\n[default]\naws_access_key_id = "
            "AKIA2\n",
            keys);
        add("SSO",
            "[profile Work]\nsso_session = s\nregion = eu-west-1\n[sso-session s]\nsso_region = us-east-1\n",
            "PROFILE=Work REGION=eu-west-1");
    }

    void aFileIsReadAsPeopleHaveIt()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, account);
        QCOMPARE(accountIn(content), account);
    }

    void severalLoginsAreNotGuessedAmong()
    {
        VERIFY_HAS(errorOf([this] { accountIn("[default]\n[profile b]\n"); }).text(), "one of: default, b.");
        VERIFY_HAS(errorOf([this] { accountIn("Access key ID,Secret access key\na,b\nc,d"); }).text(),
                   "It has 2 rows");
    }

    void theManualHasThePolicyThatIsChecked()
    {
        VERIFY_HAS(readText(fixture("../../docs/aws.md")), readText(":/modules/hpc/aws/policy.json"));
    }
};

SUITE(AwsAccountsTest, "aws_accounts")

} // namespace hpcdeck

#include "aws_accounts_test.moc"
