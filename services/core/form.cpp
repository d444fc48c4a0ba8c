#include "services/core/form.h"

namespace hpcdeck {

FormValues Form::values() const
{
    FormValues all;
    for (const FormField& field : fields) {
        all[field.name] = field.value.trimmed();
    }
    return all;
}

void Form::setValues(const FormValues& typed)
{
    for (FormField& field : fields) {
        field.value = typed.value(field.name, field.value);
    }
}

void Form::showProblem(const Error& error)
{
    problem = error.sentence();
    fieldAtFault = error.field();
}

void Form::clearProblem()
{
    problem.clear();
    fieldAtFault.clear();
}

} // namespace hpcdeck
