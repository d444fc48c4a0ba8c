#pragma once

#include <QException>
#include <QString>
#include <functional>

namespace hpcdeck {

// The one exception of the services: what failed, why, and what to do about it.
class Error : public QException {
public:
    enum class Kind {
        Failed,
        Input,     // The operator asked for something wrong; nothing has changed.
        Refused,   // A host key, certificate or permission stands in the way; trying again would not help.
        Denied,    // A server turned down our password or key; trying again could lock the account.
        Killed,    // Something else ended the work halfway.
        Cancelled, // The operator stopped it or said no.
    };

    // What it is about, where some caller acts on that. No code reads an error's wording.
    enum class Topic {
        Other,
        TofuProvider, // OpenTofu cannot install one of its providers.
        NoSlurm,      // The login works, and finds none of Slurm's commands.
        Controller,   // Slurm's controller is down, or does not answer.
        Accounting,   // So is its accounting database.
        NodeSetUp,    // A node answers SSH, and its set-up has failed.
        NeedsOpenSsh, // libssh cannot make this login, and the system's ssh may.
        UnknownJob,   // Slurm has no job of that id.
        Permission,   // Vault's policy, or a cloud key's rights, forbid it.
    };

    Error(QString what, QString why, QString advice, Kind kind = Kind::Failed);

    // `field` names the input at fault, where there is one, so that a form can show the error beside it.
    static Error input(QString what, QString why, QString advice, QString field = {});
    static Error cancelled();
    Error about(Topic topic) const;
    // The same, with each of its texts passed through `edit`.
    Error edited(const std::function<QString(const QString&)>& edit) const;

    Kind kind() const { return m_kind; }
    bool isFinal() const
    {
        return m_kind == Kind::Input || m_kind == Kind::Refused || m_kind == Kind::Denied;
    }
    const QString& summary() const { return m_what; }
    const QString& why() const { return m_why; }
    const QString& advice() const { return m_advice; }
    const QString& field() const { return m_field; }

    Topic topic() const { return m_topic; }
    // What and why.
    QString cause() const;
    // What, why and the advice.
    QString text() const;

    // The same, with the advice on the last line, for a place beside a field.
    QString sentence() const { return (cause() + ' ' + m_advice).trimmed(); }
    const char* what() const noexcept override { return m_text.constData(); }
    void raise() const override { throw *this; }
    Error* clone() const override { return new Error(*this); }

private:
    Kind m_kind;
    QString m_what;
    QString m_why;
    QString m_advice;
    QString m_field;
    Topic m_topic = Topic::Other;
    QByteArray m_text;
};

} // namespace hpcdeck
