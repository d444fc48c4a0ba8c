#include "services/cloud/openstack/adapter.h"
#include "services/cloud/provider.h"
#include "services/core/yaml.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

class OpenStack : public ModuleProvider {
public:
    OpenStack() : ModuleProvider("openstack") {}

    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        vault::SecretValues values = valuesIn(file);
        // OpenTofu runs in another folder.
        if (QString certificate = valueIn(values, "OS_CACERT"); !certificate.isEmpty()) {
            certificate.replace(QRegularExpression(R"(\A(~|\$HOME|\$\{HOME\})/)"), QDir::homePath() + '/');
            values["OS_CACERT"] = Secret(QFileInfo(file.path).absoluteDir().absoluteFilePath(certificate));
        }
        return values;
    }

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& region,
                                         Progress& progress) const override
    {
        return std::make_unique<OpenStackAdapter>(std::move(account), region, progress);
    }

private:
    static vault::SecretValues valuesIn(const AccountFile& file)
    {
        if (!file.hasKey("clouds")) {
            return file.fields();
        }
        const QJsonObject all = parseYaml(file.text, file.path)["clouds"].toObject();
        const QString& wanted = file.accountName;
        if (all.size() != 1 && !all.contains(wanted)) {
            throw Error::input(file.path + " holds several clouds, and none is called " + wanted + '.', {},
                               "Name the account after one of: " + all.keys().join(", ") + '.');
        }
        const QJsonValue chosen = all.value(all.contains(wanted) ? wanted : all.keys().first());
        vault::SecretValues values = file.fieldsIn(chosen["auth"]);
        values.merge(file.fieldsIn(chosen));
        return values;
    }
};

} // namespace

const Provider& openstack()
{
    static const OpenStack provider;
    return provider;
}

} // namespace hpcdeck::cloud
