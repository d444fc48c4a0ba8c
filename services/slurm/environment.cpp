#include "services/slurm/environment.h"

#include "services/core/text.h"
#include "services/slurm/framing.h"

namespace hpcdeck::slurm {
namespace {

constexpr auto functions = R"sh(
within() { if command -v timeout >/dev/null 2>&1; then timeout -k 2 "$@"; else shift; "$@"; fi; }
part() {
  printf '\n%s %s\n' "$mark" "$1"
  shift
  { errors=$(within "$limit" "$@" 2>&1 >&3); status=$?; } 3>&1
  printf '\n%s %s\n%s\n%s\n' "$mark" "$status" "$errors" "$mark"
  case $errors in *"Access/permission denied"*) return 0 ;; esac
  return "$status"
}
)sh";

constexpr auto askLoginShell = R"sh(
login=$(echo /usr/bin/env | within 15 "${SHELL:-/bin/sh}" -l 2>/dev/null)
of_login() { printf '%s\n' "$login" | sed -n "s/^$1=//p" | tail -n 1; }
path=$(of_login PATH)
PATH=$PATH${path:+:$path}:/opt/slurm/bin:/usr/local/slurm/bin:/usr/local/bin
PATH=$PATH:/opt/software/slurm/bin:/cm/shared/apps/slurm/current/bin
for name in LD_LIBRARY_PATH SLURM_CONF SLURM_CONF_SERVER SLURM_CLUSTERS; do
  case $login in *"$name="*) value=$(of_login "$name") ;; *) value= ;; esac
  [ -z "$value" ] || export "$name=$value"
done
command -v scontrol >/dev/null 2>&1 || { part missing true; exit; }
part environment sh -c 'env | grep -E "^(PATH|LD_LIBRARY_PATH|SLURM_(CONF|CONF_SERVER|CLUSTERS))="'
)sh";

constexpr auto silenceOwnSettings = R"sh(
own='(SQUEUE|SCONTROL|SCANCEL|SACCT|SPRIO)_[A-Z_]*|SLURM_(CLUSTERS|JSON|YAML)'
for name in $(env | sed -n -E "s/^($own)=.*/\1/p"); do unset "$name"; done
export TZ=UTC0 LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
)sh";

} // namespace

bool namesOneCluster(const QString& text)
{
    return !text.contains(',') && !text.contains(' ') && text.toLower() != u"all";
}

QByteArray Environment::prelude(const QByteArray& mark) const
{
    QByteArray script = "mark='" + mark + "' limit=" + QByteArray::number(qint64(m_site.limit.count()));
    script += functions;
    if (!m_site.binFolder.isEmpty()) {
        script += "PATH=" + shellQuote(m_site.binFolder).toUtf8() + ":$PATH\n";
    }
    script += m_exports.value_or(askLoginShell);
    script += silenceOwnSettings;
    if (!m_site.cluster.isEmpty()) {
        script += "export SLURM_CLUSTERS=" + shellQuote(m_site.cluster).toUtf8() + '\n';
    }
    return script;
}

void Environment::learn(const QByteArray& answer, const QByteArray& mark)
{
    if (m_exports) {
        return;
    }
    // Both come first, so a large answer is not searched to its end.
    const QByteArray head = answer.mid(answer.indexOf('\n' + mark), 1 << 17);
    if (findPart(head, mark, "missing")) {
        throw Error("Slurm's commands were not found on the cluster.",
                    "scontrol is not on the PATH, not even a login shell's, nor in /opt/slurm/bin.",
                    "Name their folder with `attach --slurm-bin DIR`, or in the cluster's setting slurm_bin.",
                    Error::Kind::Refused)
            .about(Error::Topic::NoSlurm);
    }
    const Part learned = requirePart(head, mark, "environment");
    const QStringList variables = QString::fromUtf8(learned.out).split('\n', Qt::SkipEmptyParts);
    m_exports = "export " + shellCommand(variables).toUtf8();
    for (const QString& variable : variables) {
        if (variable.startsWith("SLURM_CLUSTERS=")) {
            m_clustersOfLogin = variable.section('=', 1);
        }
    }
}

} // namespace hpcdeck::slurm
