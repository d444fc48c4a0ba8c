#include "services/core/process.h"
#include "services/core/secret.h"
#include "services/core/text.h"
#include "services/ssh/endpoint.h"
#include "tests/support/suites.h"

#include <QDebug>

namespace hpcdeck {

class TextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSecretCannotLeakByAccident()
    {
        QVERIFY(!(std::is_constructible_v<QString, Secret> || std::is_constructible_v<QVariant, Secret> ||
                  std::is_copy_constructible_v<Secret>));
        QByteArray source = QByteArray("hunter") + '2';
        const Secret secret(std::move(source));
        QCOMPARE(secret.reveal().toByteArray(), "hunter2");
        QVERIFY(!(Secret::random() == Secret::random()));
    }

    void aQuotedWordReachesTheShellAsItIs()
    {
        for (const QString word :
             {"", "a b", "it's", "$(id) `id` \"x\"", "a\\'b", "!!", "~", "*", "a\nb", "=x"}) {
            QCOMPARE(QString::fromUtf8(run({"sh", {"-c", "printf %s " + shellQuote(word)}}).out), word);
        }
    }

    void sortsAsPeopleCount()
    {
        QStringList names{"n10", "n02", "n2", "N3", "m", "n"};
        std::sort(names.begin(), names.end(),
                  [](const QString& a, const QString& b) { return compareNaturally(a, b) < 0; });
        QCOMPARE(names, QStringList({"m", "n", "n02", "n2", "N3", "n10"}));
    }

    void readsADestination()
    {
        const ssh::Destination full = ssh::Destination::parse("me@site.org@[::1]:2222");
        QCOMPARE(QStringList({full.user, full.host, QString::number(full.port)}),
                 QStringList({"me@site.org", "::1", "2222"}));
        for (const char* bad : {"-oProxyCommand=x", "a b", "$(x)", "h:99999", ""}) {
            QCOMPARE(errorOf([&] { ssh::Destination::parse(bad); }).field(), "host");
        }
    }
};

SUITE(TextTest, "text")

} // namespace hpcdeck

#include "text_test.moc"
