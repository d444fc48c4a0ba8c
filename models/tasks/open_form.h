#pragma once

#include "models/tasks/poll.h"
#include "services/core/progress.h"

namespace hpcdeck::tasks {

// A form while the operator fills it in: what is typed, what is wrong with it, and what it would do.
class OpenForm : public QObject {
    Q_OBJECT

public:
    explicit OpenForm(Form form, QObject* parent = nullptr);

    // A masked one has no value here.
    const QList<FormField>& fields() const { return m_form.fields; }
    void setText(const QString& name, QString text);
    bool isEdited() const { return m_isEdited; }

    // With no name, what belongs to no field.
    QString problem(const QString& name = {}) const;
    // "Still needed: Reason"; empty where nothing is.
    QString missing() const;
    bool hasImpact() const { return m_form.check != nullptr; }
    const FormImpact& impact() const { return m_impact; }
    bool canBeSent() const { return missing().isEmpty() && !m_isRefused && m_secret == m_secretAgain; }
    Answer answer() const;

Q_SIGNALS:
    void changed();

private:
    void check();

    Form m_form;
    Secret m_secret;
    Secret m_secretAgain;
    FormImpact m_impact;
    QString m_alsoNeeded; // An empty field that the check has asked for.
    bool m_isEdited = false;
    bool m_isRefused = false; // By its check. What a task has refused may work when it is tried again.
    Poll m_check{this};
};

} // namespace hpcdeck::tasks
