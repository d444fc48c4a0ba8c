#include "services/slurm/queries/config.h"

namespace hpcdeck::slurm::queries {
namespace {

//     RebootProgram           = (null)
QList<Option> parseConfig(const Reply& reply)
{
    QList<Option> options;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n')) {
        if (line.contains(" = ")) {
            const QString value = line.section(" = ", 1).trimmed();
            options << Option{line.section(' ', 0, 0), value == "(null)" ? QString() : value};
        }
    }
    return options;
}

} // namespace

const QueryOf<Option>& config()
{
    static const QueryOf<Option> query({.name = "settings",
                                        .program = "scontrol",
                                        .request = {"show", "config"},
                                        .pace = std::chrono::minutes(10)},
                                       parseConfig);
    return query;
}

QString valueOf(const QString& name, const QList<Option>& options)
{
    const auto found =
        std::find_if(options.begin(), options.end(), [&](const Option& one) { return one.name == name; });
    return found != options.end() ? found->value : QString();
}

} // namespace hpcdeck::slurm::queries
