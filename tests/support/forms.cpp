#include "tests/support/forms.h"

#include "services/core/files.h"
#include "tests/support/suites.h"

namespace hpcdeck {

FormDriver::FormDriver(Services& services, const QString& source) : form(services)
{
    form.addModule(source);
    form.setName("lab");
    settle();
}

forms::FormRow FormDriver::row(const QString& id) const
{
    QStringList all;
    for (const forms::FormRow& line : form.rows()) {
        for (const forms::FormRow& found : QList{line} + line.cells) {
            if (found.id == id) {
                return found;
            }
            all << found.id;
        }
    }
    throw Error("There is no row " + id + '.', all.join(", "), form.problem("offer"));
}

QStringList FormDriver::ids(forms::FormRow::Kind kind) const
{
    QStringList all;
    for (const forms::FormRow& line : form.rows()) {
        if (line.kind == kind) {
            all << line.id;
        }
    }
    return all;
}

void FormDriver::type(const QString& id, const QString& text)
{
    const forms::FormRow typedIn = row(id);
    if (typedIn.kind == forms::FormRow::Kind::Secret) {
        form.setSecret(typedIn, Secret(text.toUtf8()));
    } else {
        form.setText(typedIn, text);
    }
}

void FormDriver::apply(const QString& id, forms::Verb verb)
{
    if (!row(id).verbs.contains(verb)) {
        throw Error(id + " does not offer: " + forms::titleOf(verb), {}, {});
    }
    form.apply(row(id), verb);
}

void FormDriver::openAll()
{
    for (bool opened = true; std::exchange(opened, false);) {
        for (const forms::FormRow& line : form.rows()) {
            if ((line.kind == forms::FormRow::Kind::Section || line.kind == forms::FormRow::Kind::Group) &&
                !line.open) {
                form.toggle(line);
                opened = true;
            }
        }
    }
}

void FormDriver::settle() const
{
    if (!eventually([this] { return !form.isChecking(); }, 60)) {
        throw Error("The form's check never ended.", {}, {});
    }
}

QString FormDriver::problem(const QString& id) const
{
    settle();
    return form.problemsByRow(form.rows()).value(id) + form.problem("");
}

QJsonObject FormDriver::values(const QString& file)
{
    settle();
    QFile::remove(file);
    form.exportValues(file);
    waitUntil("the values are exported", [&] { return QFile::exists(file); });
    return readJsonObject(file);
}

} // namespace hpcdeck
