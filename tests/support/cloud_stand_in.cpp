#include "tests/support/cloud_stand_in.h"

#include "services/core/files.h"
#include "services/core/http.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/text.h"
#include "tests/support/suites.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck {

CloudStandIn::CloudStandIn(const Sandbox& box, const QString& provider, const QString& machines)
    : m_box(box), m_provider(provider)
{
    const QString shared = SOURCE_FOLDER "/tests/support/clouds";
    const QString folder = shared + '/' + provider;
    m_facts = readJsonObject(folder + "/stand-in.json");
    const QString port = QString::number(freeLoopbackPort());
    m_address = "http://127.0.0.1:" + port;
    Command command{m_facts["python"].toString("python3").replace("CACHE", paths::cache()),
                    {"-B", folder + "/server.py", port}};
    command.environment.insert("PYTHONPATH", shared);
    const QString log = box.path(provider + ".log");
    m_server.emplace(command, log);
    if (!eventually([&] { return succeeds([&] { steer("calls"); }); }, 120) || !succeeds([&] {
            steer("machines", QJsonObject{{"kind", machines}, {"folder", box.path("machines")}});
        })) {
        throw Error("The stand-in for " + provider + " did not start.", readText(log), {});
    }
}

CloudStandIn::~CloudStandIn()
{
    try {
        steer("end");
    } catch (const Error& error) {
        qWarning("%s", error.what());
    }
}

QStringList CloudStandIn::variables() const
{
    return fact("variables")
        .toVariant()
        .toStringList()
        .replaceInStrings("{address}", m_address)
        .replaceInStrings("{box}", m_box.path());
}

void CloudStandIn::addAccount(const QString& name, const QStringList& changed) const
{
    const QString file = m_box.write(name + ".env", (variables() + changed).join('\n').toUtf8());
    must({"account", "add", name, "--provider", m_provider, "--from", file});
}

Command CloudStandIn::create(const QStringList& inputs) const
{
    QMap<QString, QString> values{
        {"region", fact("region").toString()}, {"compute_node_count", "1"}, {"accounting", "false"}};
    for (const QString& input : inputs) {
        values[input.section('=', 0, 0)] = input.section('=', 1);
    }
    QStringList words{"create",      "c", "--provider", m_provider,  "--account",  "prod",
                      "--requester", "r", "--yes",      "--consent", "local-state"};
    for (auto it = values.cbegin(); it != values.cend(); ++it) {
        words << "--var" << it.key() + '=' + it.value();
    }
    return hpcdeckCommand(words);
}

QJsonArray CloudStandIn::steer(const QString& what, const QJsonValue& value) const
{
    const http::Reply reply = http::send({"POST",
                                          m_address + "/stand-in/" + what,
                                          {{"Content-Type", "application/json"}},
                                          compactJson(value).toUtf8(),
                                          std::chrono::minutes(12)});
    if (reply.status != 200) {
        throw Error("The stand-in for " + m_provider + " did not take " + what + '.',
                    reply.errorText + '\n' + readFile(m_box.path(m_provider + ".log")).right(1500), {});
    }
    return QJsonDocument::fromJson(reply.body).array();
}

QStringList CloudStandIn::resources() const
{
    QStringList all;
    for (const QJsonValue resource : steer("resources")) {
        all << resource["kind"].toString() + ' ' + resource["name"].toString();
    }
    all.sort();
    return all;
}

QStringList CloudStandIn::bill() const
{
    QStringList kinds;
    for (const QJsonValue resource : steer("resources")) {
        if (resource["billed"].toBool()) {
            kinds << resource["kind"].toString();
        }
    }
    kinds.sort();
    return kinds;
}

QStringList CloudStandIn::billWith(int instances) const
{
    QStringList kinds = fact("always_billed").toVariant().toStringList() + QStringList(instances, "instance");
    kinds.sort();
    return kinds;
}

bool CloudStandIn::wasCalled(const QString& pattern) const
{
    const QStringList calls = QJsonValue(steer("calls")).toVariant().toStringList();
    return !calls.filter(QRegularExpression(pattern)).isEmpty();
}

QString CloudStandIn::idOf(const QString& kind, const QString& nameEnd) const
{
    for (const QJsonValue resource : steer("resources")) {
        if (resource["kind"] == kind && resource["name"].toString().endsWith(nameEnd)) {
            return resource["id"].toString();
        }
    }
    throw Error("The stand-in has no " + kind + '.', resources().join('\n'), {});
}

void requireDestroyLeavesNothing(const CloudStandIn& cloud)
{
    must({"destroy", "c", "--yes", "--consent", "destroy-cloud"});
    // A cloud deletes the disk of an instance in its own time.
    QVERIFY2(eventually([&] { return cloud.resources().isEmpty(); }),
             qPrintable(cloud.resources().join('\n')));
    QCOMPARE(json({"list"}).toArray().size(), 0);
}

} // namespace hpcdeck
