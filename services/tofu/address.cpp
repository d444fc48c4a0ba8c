#include "services/tofu/address.h"

#include <QRegularExpression>

namespace hpcdeck::tofu {

QString resourceTypeOf(const QString& address)
{
    static const QRegularExpression type(R"(([\w-]+)\.[\w-]+(\[[^\]]*\])?\z)");
    return type.match(address).captured(1);
}

bool isInCloud(const QString& address)
{
    static const QRegularExpression elsewhere("^(random_|tls_|vault_|null_|time_|local_|terraform_data$)");
    return !resourceTypeOf(address).contains(elsewhere);
}

} // namespace hpcdeck::tofu
