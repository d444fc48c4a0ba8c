#include "tests/support/forms.h"

#include "services/core/files.h"
#include "tests/support/suites.h"

namespace hpcdeck {

FormHands::FormHands(Services& with, const QString& source) : form(with)
{
    form.addModule(source);
    form.setName("lab");
    settle();
}

FormRow FormHands::row(const QString& id) const
{
    QStringList all;
    for (const FormRow& line : form.rows()) {
        for (const FormRow& found : QList{line} + line.cells) {
            if (found.id == id) {
                return found;
            }
            all << found.id;
        }
    }
    throw Error("There is no row " + id + '.', all.join(", "), form.problem("offer"));
}

QStringList FormHands::ids(FormRow::Kind kind) const
{
    QStringList all;
    for (const FormRow& line : form.rows()) {
        all << (line.kind == kind ? QStringList(line.id) : QStringList());
    }
    return all;
}

void FormHands::type(const QString& id, const QString& text)
{
    row(id).kind == FormRow::Kind::Secret ? form.setSecret(row(id), Secret(text.toUtf8())) : form.setText(row(id), text);
}

void FormHands::apply(const QString& id, Verb verb)
{
    if (!row(id).verbs.contains(verb)) {
        throw Error(id + " does not offer: " + titleOf(verb), {}, {});
    }
    form.apply(row(id), verb);
}

void FormHands::openAll()
{
    for (bool opened = true; std::exchange(opened, false);) {
        for (const FormRow& line : form.rows()) {
            if ((line.kind == FormRow::Kind::Section || line.kind == FormRow::Kind::Group) && !line.open) {
                form.toggle(line);
                opened = true;
            }
        }
    }
}

void FormHands::settle() const
{
    if (!eventually([this] { return !form.isChecking(); }, 60)) {
        throw Error("The form's check never ended.", {}, {});
    }
}

QString FormHands::problem(const QString& id) const
{
    settle();
    return form.problemsByRow(form.rows()).value(id) + form.problem("");
}

QJsonObject FormHands::values(const QString& file)
{
    settle();
    QFile::remove(file);
    form.exportValues(file);
    eventually([&] { return QFile::exists(file); });
    return readJsonObject(file);
}

} // namespace hpcdeck
