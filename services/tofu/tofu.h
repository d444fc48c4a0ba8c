#pragma once

#include "services/core/process.h"
#include "services/tofu/events.h"

#include <QJsonObject>

namespace hpcdeck::tofu {

// The path of a `tofu` that is new enough. Throws where there is none.
QString tofuProgram();
// Our environment, less whatever would make `tofu` log secrets or do something else than it is told.
QProcessEnvironment tofuEnvironment();
// The same, where no value may come from outside.
QProcessEnvironment tofuEnvironmentWithoutVariables();
// What `tofu show -json -module` says of a folder. It needs no init, and runs none of the module's code.
QJsonObject describeModule(const QString& folder);
// The TF_ENCRYPTION that encrypts state and plans under a random passphrase.
QString encryptionFor(const Secret& passphrase);

struct PlanOptions {
    bool destroy = false;
    QStringList targets;
    QStringList replace;
};

struct Plan {
    QString file;
    QList<Change> changes;
    QList<Change> drift; // What has changed behind OpenTofu's back.
};

// OpenTofu in one folder. Each run is detached, and writes to a file that we follow, so our own end never
// cuts it short.
class Tofu {
public:
    // `runFolder` takes plans and event files. Each run holds the lock `lockDescriptor` until it exits.
    Tofu(QString folder, QString runFolder, const QProcessEnvironment& environment, int lockDescriptor);
    virtual ~Tofu() = default;

    virtual void init(Progress& progress) const;
    virtual Plan plan(const PlanOptions& options, Progress& progress) const;
    // The whole plan as JSON. It holds secrets in clear: take what is needed, and keep none of the rest.
    virtual QJsonObject inspect(const Plan& plan, const Progress& progress) const;
    // Returns the outputs, as `outputs` does, but without the values of sensitive ones.
    virtual QJsonObject apply(const Plan& plan, Progress& progress) const;
    // As {name: {value, sensitive}}. They hold secrets in clear.
    virtual QJsonObject outputs(const Progress& progress) const;
    QStringList stateAddresses(const Progress& progress) const;
    // The whole state as JSON, to be handled as that of `inspect`.
    QJsonObject inspectState(const Progress& progress) const;
    // Takes it into the state, if it exists. False where the module cannot be read whole before more is made.
    bool import(const QString& address, const QString& id, const Progress& progress) const;
    // Takes resources out of the state, and does nothing to them.
    void forget(const QStringList& addresses, const Progress& progress) const;
    // Makes a file the state, unless the state is later or unrelated. The file may be encrypted.
    void pushState(const QString& file, const Progress& progress) const;
    // Passes the state's JSON text through `edit`, in memory. Returns whether that changed it.
    bool editState(const std::function<QString(const QString&)>& edit, const Progress& progress) const;
    // Runs it on the operator's terminal, and returns its exit code.
    int pass(const QStringList& arguments) const;

    // What the last apply began to create, where it was killed before it could save its state; else empty.
    static QJsonObject lostByKilledApply(const QString& runFolder);
    static void forgetLastApply(const QString& runFolder);

private:
    TofuEvents follow(const QStringList& arguments, const QString& advice, Progress& progress,
                      TofuEvents events = {}) const;
    Command commandFor(const QStringList& arguments) const;
    QJsonObject captureJson(const QStringList& arguments, const Progress& progress) const;
    void pushStateText(QByteArray state, const Progress& progress) const;

    QString m_folder;
    QString m_runFolder;
    QProcessEnvironment m_environment;
    int m_lock;
};

} // namespace hpcdeck::tofu
