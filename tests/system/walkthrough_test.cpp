#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QRegularExpression>

namespace hpcdeck {

class WalkthroughTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private Q_SLOTS:
    // A block of text after a block of commands has lines that those commands print.
    void eachCommandPrintsWhatTheManualSays()
    {
        const QString page = readText(fixture("../../docs/walkthrough.md"));
        const QRegularExpression block("```sh\n([^`]*)```(?:\n\n```text\n([^`]*)```)?");
        const QString path =
            QFileInfo(hpcdeckCommand({}).program).path() + ':' + qEnvironmentVariable("PATH");
        int checked = 0;
        for (const QRegularExpressionMatch& match : block.globalMatch(page)) {
            // That one builds what this test runs.
            if (match.captured(1).startsWith("git clone")) {
                continue;
            }
            Command shell{"bash", {"-ec", "exec 2>&1\n" + match.captured(1)}};
            shell.environment.insert("PATH", path);
            const QString printed = must(shell).simplified();
            for (const QString& line : match.captured(2).split('\n', Qt::SkipEmptyParts)) {
                VERIFY_HAS(printed, line.simplified());
                ++checked;
            }
        }
        QVERIFY(checked >= 6);
        QCOMPARE(json({"list"}).toArray().size(), 0);
    }
};

SUITE(WalkthroughTest, "walkthrough")

} // namespace hpcdeck

#include "walkthrough_test.moc"
