#include "models/tables/table_spec.h"

#include "services/core/text.h"

namespace hpcdeck::tables {

Options TableSpec::completed(const Options& given) const
{
    Options all;
    for (const TableOption& option : options) {
        const QString value = given.value(option.name).trimmed();
        if (!value.isEmpty() && !option.takesAnyText && !option.choices.contains(value)) {
            throw Error::input("--" + option.name + " cannot be \"" + value.left(60) + "\".", {},
                               didYouMean(value, option.choices) +
                                   "Choose one of: " + option.choices.join(", ") + '.');
        }
        all[option.name] = value.isEmpty() ? option.choices.first() : value;
    }
    return all;
}

} // namespace hpcdeck::tables
