#include "services/slurm/queries/privacy.h"

#include <QRegularExpression>

namespace hpcdeck::slurm::queries {
namespace {

constexpr auto privacyScript = R"sh(
config=$(scontrol show config) || exit
printf '%s\n' "$config" | grep -E '^(PrivateData|SlurmUser) '
if printf '%s\n' "$config" | grep -Eq '^PrivateData .*(jobs|reservations)'; then
  echo "Account = $(id -u)"
  scontrol show assoc_mgr flags=users users="$(id -un)" | grep -o 'AdminLevel=[A-Za-z]*'
fi
true
)sh";

//     PrivateData             = jobs,reservations
//     SlurmUser               = slurm(64030)
//     Account = 1000
//     AdminLevel=Operator
QList<QString> parsePrivacy(const Reply& reply)
{
    const QString text = QString::fromUtf8(reply.text);
    const auto valueOf = [&](const QString& pattern) {
        return QRegularExpression(pattern, QRegularExpression::MultilineOption).match(text).captured(1);
    };
    const QString account = valueOf(R"(^Account = (\d+))");
    const QString level = valueOf(R"(^AdminLevel=(\w+))");
    const bool seesAll = account == u"0" || account == valueOf(R"(^SlurmUser .*\((\d+)\))") ||
                         level == u"Operator" || level == u"Administrator";
    QStringList partial = valueOf(R"(^PrivateData += (\S+))").split(',');
    partial.removeIf(
        [&](const QString& name) { return seesAll || (name != u"jobs" && name != u"reservations"); });
    return partial;
}

} // namespace

const QueryOf<QString>& privacy()
{
    static const QueryOf<QString> query({.name = "privacy settings",
                                         .program = "sh",
                                         .options = {"-c", privacyScript},
                                         .pace = std::chrono::minutes(10)},
                                        parsePrivacy);
    return query;
}

} // namespace hpcdeck::slurm::queries
