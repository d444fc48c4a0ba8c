#include "services/credentials/roster.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class RosterTest : public QObject {
    Q_OBJECT

    static constexpr auto key =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGpHMKbIUXPxmyNA5bY3Bf0Hs9mJ5iUIN0Ma2MQFl0Xs";

    static QStringList peopleIn(const QString& text)
    {
        QStringList people;
        for (const credentials::PersonRequest& person :
             credentials::parseRoster(QString(text).replace("KEY", key), "c.csv")) {
            people << person.user + '|' + QString(person.publicKey).replace(key, "KEY") + '|' +
                          person.account;
        }
        return people;
    }

private Q_SLOTS:
    void readsLikeACleanOne_data()
    {
        QTest::addColumn<QString>("text");
        QTest::newRow("clean") << "name,key,account\nada,KEY,physics\nbob,,\n";
        QTest::newRow("semicolons") << "sep=;\nname;key;account\nada;KEY;physics\nbob;;";
        QTest::newRow("tabs") << "name\tkey\taccount\nada\tKEY\tphysics\nbob\n";
        QTest::newRow("title and gaps")
            << "\"Physics 101, spring\",,\n,,\nname,key,account\n\nada,KEY,physics\n,,\nbob,,\n\n";
        QTest::newRow("case and blanks") << " Account , SSH Key , NAME\nPhysics, KEY , Ada\n,,BOB\n";
        QTest::newRow("quotes") << "\"name\",\"key\",\"account\",note\n\"ada\",\"KEY\n\",\"physics\",\"a "
                                   "\"\"b\"\", c\"\nbob,\"\",\"\"\n";
        QTest::newRow("full names")
            << "Name,User name,Public key,Account\n\"Lovelace, Ada\",ada,KEY,physics\nBob B,bob,,\n";
    }
    void readsLikeACleanOne()
    {
        QFETCH(QString, text);
        QCOMPARE(peopleIn(text), QStringList({"ada|KEY|physics", "bob||"}));
    }

    void namesTheRowAtFault_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        QTest::newRow("duplicate") << "Class\nname\nada\n\nAda\n"
                                   << "Row 5 of c.csv: Row 3 has the same name";
        QTest::newRow("same key") << "name,key\nada,KEY a\nbob,KEY b\n"
                                  << "Row 3 of c.csv: Row 2 has the same key";
        QTest::newRow("bad key") << "name,key\nada,ssh-ed25519 AAAAC3\n"
                                 << "Row 2 of c.csv";
        QTest::newRow("bad name") << "name\nAda Lovelace\n"
                                  << "Row 2 of c.csv: That is not a valid user name";
        QTest::newRow("no name") << "name,account\n,physics\n"
                                 << "Row 2 of c.csv: It has no name";
        QTest::newRow("bad account") << "name,account\nada,=cmd()\n"
                                     << "not a valid account name";
        QTest::newRow("stray key") << "name,ssh\nada,KEY\n"
                                   << "outside the column key";
        QTest::newRow("more cells") << "name,account\nada,a,b\n"
                                    << "more cells";
        QTest::newRow("no heading") << "ada\nbob\n"
                                    << "no column with the heading name";
        QTest::newRow("nobody") << "name,key\n"
                                << "no people";
        QTest::newRow("open quote") << "name,key\nada,\"KEY\nbob,\n"
                                    << "not closed";
        QString many = "name\n";
        for (int number = 0; number <= credentials::mostPeopleInRoster; ++number) {
            many += QString("u%1\n").arg(number);
        }
        QTest::newRow("too many") << many << "more than 1,000 people";
    }
    void namesTheRowAtFault()
    {
        QFETCH(QString, text);
        QFETCH(QString, message);
        VERIFY_HAS(errorOf([&] { peopleIn(text); }).text(), message);
    }
};

SUITE(RosterTest, "roster")

} // namespace hpcdeck

#include "roster_test.moc"
