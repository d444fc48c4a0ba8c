#include "tests/support/entries.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"
#include "services/deploy/operation.h"
#include "tests/support/suites.h"

#include <QDirIterator>

#include <csignal>

namespace hpcdeck {
namespace {

// Where `tofu init` looks for those of the default registry.
QDir providersOfRegistry(const QString& mirror)
{
    const QDir installed(paths::cache() + "/providers");
    return {mirror + '/' + installed.entryList(QDir::Dirs | QDir::NoDotAndDotDot).value(0)};
}

// conda-forge has another build in the place of each of these. HPCC's module asks for shell, and never uses
// it.
void linkStandInProviders(const QString& mirror)
{
    const QList<QStringList> aliases{{"google", "hashicorp/google-beta/7.33.0"},
                                     {"kubectl", "gavinbunney/kubectl/1.14.0"},
                                     {"null", "scottwinkler/shell/1.7.10"}};
    for (const QStringList& alias : aliases) {
        const QString installed =
            providersOfRegistry(paths::cache() + "/providers").filePath("hashicorp/" + alias.first());
        const QFileInfo program =
            QDirIterator(installed, {"terraform-provider-*"}, QDir::Files, QDirIterator::Subdirectories)
                .nextFileInfo();
        const QString folder =
            providersOfRegistry(mirror).filePath(alias.last() + '/' + program.dir().dirName());
        QFile::link(program.filePath(),
                    makePrivateFolder(folder) + "/terraform-provider-" + alias.last().section('/', 1, 1));
    }
}

} // namespace

void enterWorldOf(const CloudStandIn& cloud, const Sandbox& box)
{
    cloud.steer("take-over");
    for (const char* name : {"SSL_CERT_FILE", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "REQUESTS_CA_BUNDLE"}) {
        qputenv(name, box.path("internet/ca.pem").toUtf8());
    }
    qputenv("CLOUDSDK_CONFIG", box.path("gcloud").toUtf8());
    qputenv("PATH", qgetenv("PATH") + ':' + paths::cache().toUtf8() + "/test-tools/bin");
    linkStandInProviders(box.path("providers"));
    const QString settings = R"(provider_installation {
  filesystem_mirror { path = "%1/providers" }
  filesystem_mirror { path = "%2" }
}
host "%3" {
  services = { "modules.v1" = "%4/modules/" }
})";
    const QString text = settings.arg(paths::cache(), box.path("providers"),
                                      providersOfRegistry({}).dirName(), cloud.address());
    qputenv("TF_CLI_CONFIG_FILE", box.write("tofurc", text.toUtf8()).toUtf8());
}

void useLocalSources()
{
    const QByteArray folder = qgetenv("HPCDECK_TEST_SOURCES");
    if (!QFileInfo(folder).isDir()) {
        throw Error("HPCDECK_TEST_SOURCES names no folder.", {}, "CONTRIBUTING.md says what it has to hold.");
    }
    qputenv("GIT_CONFIG_COUNT", "1");
    qputenv("GIT_CONFIG_KEY_0", "url.file://" + folder + "/.insteadOf");
    qputenv("GIT_CONFIG_VALUE_0", "https://github.com/");
}

void addGoogleAccount(const CloudStandIn& cloud, const Sandbox& box, const QString& name)
{
    const QString key = box.write("key.json", compactJson(cloud.steer("key")[0]).toUtf8());
    must({"account", "add", name, "--provider", "google", "--from", key});
}

void addAksAccounts(const CloudStandIn& cloud, const Sandbox& box)
{
    cloud.addAccount("prod");
    must({"account", "add", "prod", "--provider", "kubernetes", "--from", box.path("internet/kubeconfig")});
}

QString kubectl(const Sandbox& box, const QStringList& arguments)
{
    const QStringList options{"--kubeconfig=" + box.path("internet/kubeconfig"),
                              "--cache-dir=" + box.path("kubectl")};
    return must(Command{"kubectl", options + arguments}).trimmed();
}

void prepareAks(const Sandbox& box)
{
    kubectl(box, {"apply", "-f", SOURCE_FOLDER "/tests/support/clouds/azure/add-ons.yaml"});
    kubectl(box, {"label", "node", "aks-0", "workload=servpool"});
    kubectl(box, {"wait", "--for=condition=Established", "--all", "crd"});
}

QStringList createFrom(const QString& module, const QString& valuesFile, const QStringList& inputs)
{
    QStringList words{"create",     "c",        "--module", module,      "--account",  "prod",
                      "--var-file", valuesFile, "--yes",    "--consent", "local-state"};
    for (const QString& input : inputs) {
        words << "--var" << input;
    }
    return words;
}

void interrupt(const QStringList& arguments, const std::function<bool()>& isReached, int signal,
               const CloudStandIn& cloud, const Sandbox& box)
{
    const QString log = box.path("run.log");
    Server running(hpcdeckCommand(arguments), log);
    waitUntil(
        "it is time to interrupt",
        [&] { return running.exitCode() || (readFile(log).contains("Applying") && isReached()); }, 900);
    if (running.exitCode()) {
        throw Error("It ended before it could be interrupted.", readText(log).right(2000), {});
    }
    if (signal == SIGKILL) {
        kill(readText(deploy::runFolderOf("c") + "/apply.pid").toInt(), SIGKILL);
    } else {
        running.signalAll(signal);
    }
    waitUntil(
        "it ends", [&] { return cloud.steer("release"), running.exitCode().has_value(); }, 900);
}

void killAtCall(const QStringList& arguments, const QString& call, const CloudStandIn& cloud,
                const Sandbox& box)
{
    const auto count = [&] {
        return QJsonValue(cloud.steer("calls"))
            .toVariant()
            .toStringList()
            .filter(QRegularExpression(call))
            .size();
    };
    cloud.fail({{"call", call}, {"done", true}, {"stall", true}});
    interrupt(
        arguments, [&, before = count()] { return count() > before; }, SIGKILL, cloud, box);
}

QStringList filesWith(const QByteArray& secret, const Sandbox& box)
{
    const Output found =
        run({.program = "grep", .arguments = {"-rlF", "-f", "-", box.home()}, .input = secret});
    return QString::fromUtf8(found.out).split('\n', Qt::SkipEmptyParts);
}

} // namespace hpcdeck
