#include "models/tasks/open_form.h"

namespace hpcdeck::tasks {

OpenForm::OpenForm(Form form, QObject* parent) : QObject(parent), m_form(std::move(form))
{
    check();
}

void OpenForm::setText(const QString& name, QString text)
{
    FormField& field = *std::ranges::find(m_form.fields, name, &FormField::name);
    if (!field.isMasked()) {
        field.value = std::move(text);
    } else if (field.kind == FormField::Kind::SecretAgain) {
        m_secretAgain = Secret(std::move(text));
    } else {
        m_secret = Secret(std::move(text));
        if (std::ranges::count(m_form.fields, FormField::Kind::SecretAgain, &FormField::kind) == 0) {
            m_secretAgain = m_secret.copy();
        }
    }
    m_isEdited = true;
    m_isRefused = false;
    m_form.clearProblem();
    check();
    Q_EMIT changed();
}

QString OpenForm::problem(const QString& name) const
{
    const auto isCalled = [this](const QString& wanted) {
        return std::ranges::find(fields(), wanted, &FormField::name);
    };
    const auto field = isCalled(name);
    if (field != fields().end() && field->kind == FormField::Kind::SecretAgain) {
        return m_secretAgain.isEmpty() || m_secretAgain == m_secret ? "" : "The two differ.";
    }
    const bool hasField = isCalled(m_form.fieldAtFault) != fields().end();
    return name == (hasField ? m_form.fieldAtFault : QString()) ? m_form.problem : QString();
}

QString OpenForm::missing() const
{
    QStringList labels;
    for (const FormField& field : fields()) {
        const Secret& typed = field.kind == FormField::Kind::Secret ? m_secret : m_secretAgain;
        const bool isNeeded = field.required || (m_isRefused && field.name == m_alsoNeeded);
        if (isNeeded && (field.isMasked() ? typed.isEmpty() : field.value.trimmed().isEmpty())) {
            labels << field.label;
        }
    }
    return labels.isEmpty() ? QString() : "Still needed: " + labels.join(", ");
}

Answer OpenForm::answer() const
{
    return {.accepted = true, .secret = m_secret.copy(), .values = m_form.values()};
}

void OpenForm::check()
{
    if (!m_form.check) {
        return;
    }
    const auto done = [this](const FormImpact& impact) {
        m_impact = impact;
        Q_EMIT changed();
    };
    const auto failed = [this](const Error& error) {
        m_impact = {};
        m_isRefused = true;
        // What has not been typed yet is not wrong, but needed.
        const bool isAboutField = m_form.values().contains(error.field());
        m_alsoNeeded =
            isAboutField && m_form.values().value(error.field()).isEmpty() ? error.field() : QString();
        if (m_isEdited && m_alsoNeeded.isEmpty() && (isAboutField || missing().isEmpty())) {
            m_form.showProblem(error);
        }
        Q_EMIT changed();
    };
    m_check.start(
        {}, [check = m_form.check, typed = m_form.values()](Progress&) { return check(typed); }, done,
        failed);
}

} // namespace hpcdeck::tasks
