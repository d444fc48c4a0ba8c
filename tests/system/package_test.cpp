#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck {

class PackageTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QString built() { return QFileInfo(QCoreApplication::applicationDirPath()).path(); }
    QString installed(const QString& path) const { return m_box.path("root/usr/" + path); }
    QString package(const QString& name) const
    {
        return QDir(m_box.path("debs")).entryInfoList({name + "_*.deb"}).value(0).filePath();
    }
    QString runInstalled(const QStringList& arguments) const
    {
        return must(Command{installed("bin/hpcdeck"), arguments, "/"});
    }
    QString completedInBash(const QString& line) const
    {
        const QString script =
            R"(source "$1"; read -ra COMP_WORDS <<<"$2"
[ "${2: -1}" != ' ' ] || COMP_WORDS+=(''); COMP_WORDS[0]=$3
COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hpcdeck; echo "${COMPREPLY[*]}")";
        return must(Command{"bash",
                            {"-c", script, "-", installed("share/bash-completion/completions/hpcdeck"), line,
                             installed("bin/hpcdeck")}})
            .trimmed();
    }

private Q_SLOTS:
    void initTestCase()
    {
        must(Command{"cpack",
                     {"--config", built() + "/CPackConfig.cmake", "-B",
                      QDir::tempPath() + "/hpcdeck-packages-" + QString::number(getpid())}});
        must(Command{
            "mv", {QDir::tempPath() + "/hpcdeck-packages-" + QString::number(getpid()), m_box.path("debs")}});
        for (const char* name : {"hpcdeck", "hpcdeck-gui"}) {
            must(Command{"dpkg-deb", {"--extract", package(name), m_box.path("root")}});
        }
    }

    void theTerminalPackageNeedsNoGuiLibrary()
    {
        const QRegularExpression gui("qt6(gui|widgets|svg)|libX11|libGLX|xcb",
                                     QRegularExpression::CaseInsensitiveOption);
        const QString needs = must(Command{"dpkg-deb", {"--field", package("hpcdeck"), "Depends"}});
        const QString links = must(Command{"ldd", {installed("bin/hpcdeck")}});
        QVERIFY2(needs.contains("libssh") && needs.contains("libqt6sql6-sqlite") && !needs.contains(gui),
                 qPrintable(needs));
        QVERIFY2(!links.contains(gui) && !links.contains("not found") && !links.contains(built()) &&
                     !links.contains("/.cache/"),
                 qPrintable(links));
        QVERIFY(must(Command{"dpkg-deb", {"--field", package("hpcdeck-gui"), "Depends"}}).contains(gui));
        QVERIFY(QFile::exists(installed("share/applications/hpcdeck.desktop")) &&
                QFile::exists(installed("share/icons/hicolor/scalable/apps/hpcdeck.svg")));
    }

    void theInstalledProgramMakesACluster()
    {
        runInstalled({"setup"});
        runInstalled({"create", "lab", "--provider", "local", "--var", "compute_node_count=1", "--yes"});
        QCOMPARE(runInstalled({"ssh", "lab", "--", "srun hostname"}), "simpl-compute-1\n");
    }

    void shellsCompleteCommandsFlagsAndClusters()
    {
        for (const auto& [line, expected] : {std::pair{"hpcdeck no", "nodes node"},
                                             {"hpcdeck node dr", "drain"},
                                             {"hpcdeck node drain --reason x ", "lab"},
                                             {"hpcdeck rotate --yes lab l", "lab"},
                                             {"hpcdeck create ", ""},
                                             {"hpcdeck create a --pl", "--plan-only"},
                                             {"hpcdeck create a --provider ", "local ovh aws openstack"},
                                             {"hpcdeck module inputs m", "magic-castle"},
                                             {"hpcdeck ssh lab -- ", ""}}) {
            QCOMPARE(completedInBash(line), expected);
        }
        const QString script =
            R"(compdef() { :; }; compadd() { print -r -- ${(P)2}; }
source $1; words=($2 health ''); CURRENT=3; _hpcdeck)";
        QCOMPARE(must(Command{"zsh",
                              {"-fc", script, "-", installed("share/zsh/vendor-completions/_hpcdeck"),
                               installed("bin/hpcdeck")}}),
                 "lab\n");
    }

    void everyCommandHasAnExampleAndItsPlaceInTheManual()
    {
        Command man{"man", {"--warnings", "-l", installed("share/man/man1/hpcdeck.1.gz")}};
        man.environment.insert("MANWIDTH", "200");
        man.environment.insert("LC_ALL", "C");
        const Output page = run(man);
        QCOMPARE(page.err, "");
        const auto below = [](const QStringList& words) {
            const QString listed =
                must(words + QStringList("--help")).section("Subcommands:\n", 1).section("\n\n", 0, 0);
            QStringList names;
            for (const QRegularExpressionMatch& match :
                 QRegularExpression(R"(^  ([\w-]+))", QRegularExpression::MultilineOption)
                     .globalMatch(listed)) {
                names << (words + QStringList(match.captured(1))).join(' ');
            }
            return names;
        };
        QStringList commands = below({});
        for (qsizetype index = 0; index < commands.size(); ++index) {
            const QString command = commands[index];
            commands << below(command.split(' '));
            VERIFY_HAS(must(command.split(' ') + QStringList("--help")), "Example:\n  hpcdeck " + command);
            VERIFY_HAS(page.out, "hpcdeck " + command);
        }
        QVERIFY(commands.contains("module lint"));
    }

    void aLongStepShowsItsTimeOnATerminal()
    {
        m_box.write("slow/main.tf", "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" { "
                                    "command = \"sleep 4\" }\n}\n");
        Terminal terminal({"create", "slow", "--module", m_box.path("slow"), "--yes"});
        QVERIFY(terminal.shows("\r\x1b[K  3 s"));
        QCOMPARE(terminal.exitCode(), 0);
    }
};

SUITE(PackageTest, "package")

} // namespace hpcdeck

#include "package_test.moc"
