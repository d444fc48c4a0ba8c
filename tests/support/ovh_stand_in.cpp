#include "tests/support/ovh_stand_in.h"

#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/suites.h"

namespace hpcdeck {

QJsonObject userDataOfCloud(const QString& folder)
{
    copyFolder(catalog::builtInFolder() + "/hpc", folder + "/hpc");
    copyFolder(fixture("cloud_without_provider"), folder + "/hpc/ovh_without_provider");
    writeFile(folder + "/main.tf", R"(module "hpc" {
  source = "./hpc/ovh_without_provider"
}
output "user_data" {
  value     = module.hpc.user_data
  sensitive = true
})");
    deploy::DeploymentFolder({.folder = folder}).linkProviders();
    const auto plainTofu = [&](const QStringList& arguments) {
        return must(Command{tofu::tofuProgram(), arguments, folder, tofu::tofuEnvironment()});
    };
    plainTofu({"init"});
    QStringList apply{"apply", "-auto-approve"};
    for (const QString name :
         {"tls_private_key.admin", "tls_private_key.host", "random_bytes.munge",
          "tls_private_key.renewed_admin", "tls_private_key.renewed_host", "random_bytes.renewed_munge",
          "terraform_data.origin", "tls_self_signed_cert.pull"}) {
        apply << "-target=module.hpc.module.configure." + name;
    }
    plainTofu(apply);
    return parseJsonObject(plainTofu({"output", "-json", "user_data"}), "The output");
}

} // namespace hpcdeck
