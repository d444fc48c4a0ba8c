#include "services/cloud/others/others.h"

#include "services/cloud/checklist.h"
#include "services/cloud/others/google_client.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

constexpr auto googleInstanceType = "google_compute_instance_from_template";
constexpr auto googleTemplateType = "google_compute_instance_template";

QString computeUrl(const QString& path)
{
    return "https://compute.googleapis.com/compute/v1/" + path;
}

// Its group would make it again, and deletes it itself.
bool isInManagedGroup(const QJsonValue& instance)
{
    const QJsonArray items = instance["metadata"]["items"].toArray();
    return std::any_of(items.begin(), items.end(),
                       [](const QJsonValue& item) { return item["key"] == "created-by"; });
}

class GoogleAdapter : public Adapter {
public:
    GoogleAdapter(vault::SecretValues account, Progress& progress)
        : m_progress(progress), m_client(std::move(account), progress)
    {
    }

    QList<Finding> check() override
    {
        Checklist list(m_progress);
        const auto logIn = [this] {
            m_client.token();
            return "accepted";
        };
        if (list.check("keys", logIn) && !m_client.project().isEmpty()) {
            list.check("project", [this] {
                requireUsable();
                return m_client.project();
            });
        }
        return list.findings;
    }

    void requireUsable() override
    {
        if (m_client.call("GET", computeUrl(inProject("regions?maxResults=1"))).isUndefined()) {
            throw Error::input("Google Cloud has no project \"" + m_client.project().left(60) + "\".", {},
                               "Give the project's id, and not its name.", "project_id");
        }
    }

    QList<Region> regions() override
    {
        QList<Region> all;
        for (const QJsonValue region : m_client.list(computeUrl(inProject("regions")), "items")) {
            all << Region{region["name"].toString()};
        }
        return all;
    }

    QList<Choice> list(const QString& kind, const QJsonObject& place) override
    {
        QList<Choice> found;
        if (kind == "project") {
            const QString url =
                "https://cloudresourcemanager.googleapis.com/v1/projects?filter=lifecycleState:ACTIVE";
            for (const QJsonValue project : m_client.list(url, "projects")) {
                found << Choice{project["projectId"].toString(), project["name"].toString()};
            }
        } else if (kind == "region" && place.contains("project")) {
            for (const Region& region : regions()) {
                found << Choice{region.name};
            }
        } else if (kind == "zone" && place.contains("project") && place.contains("region")) {
            for (const QJsonValue zone : m_client.list(computeUrl(inProject("zones")), "items")) {
                if (zone["region"].toString().section('/', -1) == place["region"]) {
                    found << Choice{zone["name"].toString()};
                }
            }
        } else if (kind == "machine_type" && place.contains("project") && place.contains("zone")) {
            found = machineTypesIn(place["zone"].toString());
        }
        return found;
    }

    QString failureOf(const QJsonObject& check) override
    {
        QStringList off = check["apis"].toVariant().toStringList();
        const QString url = "https://serviceusage.googleapis.com/v1/" +
                            inProject("services?filter=state:ENABLED&pageSize=200");
        for (const QJsonValue service : m_client.list(url, "services")) {
            off.removeAll(service["config"]["name"].toString());
        }
        const QString command =
            shellCommand(QStringList{"gcloud", "services", "enable", "--project", m_client.project()} + off);
        return off.isEmpty()
                   ? QString()
                   : "These are turned off: " + off.join(", ") + ". `" + command + "` turns them on.";
    }

    void lendLogin(QProcessEnvironment& environment) override
    {
        environment.insert("CLOUDSDK_AUTH_ACCESS_TOKEN", QString::fromUtf8(m_client.token().reveal()));
        environment.insert("CLOUDSDK_CORE_DISABLE_PROMPTS", "1");
    }

    // Those that OpenTofu cannot import, or whose names are not known beforehand.
    QList<Resource> resources() override
    {
        QList<Resource> all;
        const auto add = [&](const char* type, const QJsonValue& item, const QJsonValue& labels) {
            const QString link = item["selfLink"].toString();
            const QString id = link.mid(link.indexOf("projects/"));
            all << Resource{.type = type,
                            .name = item["name"].toString(),
                            .id = id,
                            .path = computeUrl(id),
                            .labels = labels.toObject()};
        };
        for (const QJsonValue instance :
             m_client.list(computeUrl(inProject("aggregated/instances")), "instances")) {
            if (!isInManagedGroup(instance)) {
                add(googleInstanceType, instance, instance["labels"]);
            }
        }
        for (const QJsonValue item :
             m_client.list(computeUrl(inProject("global/instanceTemplates")), "items")) {
            add(googleTemplateType, item, item["properties"]["labels"]);
        }
        return all;
    }

    bool exists(const Resource& resource) override
    {
        return !m_client.call("GET", resource.path).isUndefined();
    }
    void remove(const Resource& resource) override { m_client.call("DELETE", resource.path); }

private:
    QString inProject(const QString& path) const
    {
        if (m_client.project().isEmpty()) {
            throw Error::input(
                "The account names no project.", {},
                "Give it one with `hpcdeck account add NAME --provider google --set GOOGLE_PROJECT=ID`.");
        }
        return "projects/" + QUrl::toPercentEncoding(m_client.project(), ":") + '/' + path;
    }

    QList<Choice> machineTypesIn(const QString& zone)
    {
        QList<Choice> found;
        const QString url = computeUrl(inProject("zones/" + QUrl::toPercentEncoding(zone) + "/machineTypes"));
        for (const QJsonValue type : m_client.list(url, "items")) {
            const Flavor size{.vcpus = type["guestCpus"].toInt(),
                              .memoryMb = type["memoryMb"].toInteger(),
                              .gpus = type["accelerators"][0]["guestAcceleratorCount"].toInt()};
            found << Choice{type["name"].toString(), size.sizeInWords()};
        }
        return found;
    }

    Progress& m_progress;
    GoogleClient m_client;
};

class Google : public Provider {
public:
    QString name() const override { return "google"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "Google Cloud",
            .files = "A service account's key, or application_default_credentials.json",
            .fields = {{"GOOGLE_PROJECT", "Project id", false, {"project_id", "quota_project_id"}},
                       {"GOOGLE_CREDENTIALS", "Key, as JSON", true}},
            .logins = {{"GOOGLE_CREDENTIALS"}},
            .projectFields = {"GOOGLE_PROJECT"},
            .variables = "^GOOGLE_",
            .projectInput = "project_id",
            .resourceTypes = {{googleInstanceType, "instance"}, {googleTemplateType}},
        };
        return &account;
    }

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& /*region*/,
                                         Progress& progress) const override
    {
        return std::make_unique<GoogleAdapter>(std::move(account), progress);
    }

    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        vault::SecretValues values = file.fields();
        if (!file.isJson()) {
            return values;
        }
        // A key file is the credential as a whole.
        const QJsonObject key = parseJsonObject(file.text, file.path);
        if (key.contains("type")) {
            values["GOOGLE_CREDENTIALS"] = Secret(compactJson(key));
        }
        return values;
    }
};

} // namespace

const Provider& google()
{
    static const Google provider;
    return provider;
}

} // namespace hpcdeck::cloud
