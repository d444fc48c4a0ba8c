#include "services/vault/keychain.h"

#include <QThread>
#include <qt6keychain/keychain.h>

#include <future>

namespace hpcdeck::vault::keychain {
namespace {

struct Outcome {
    QKeychain::Error error = QKeychain::NoBackendAvailable;
    QString message;
    Secret secret;
};

// QtKeychain queues all jobs on the thread that started the first, so that thread is made for it and never
// ends.
QObject* keychainThread()
{
    static QObject* const resident = [] {
        auto* thread = new QThread;
        auto* object = new QObject;
        object->moveToThread(thread);
        thread->start();
        return object;
    }();
    return resident;
}

template <typename Job>
Outcome perform(const QString& name, const std::function<void(Job&)>& prepare = {})
{
    if (!hasDesktopSession()) {
        return {.message = "There is no desktop session."};
    }
    const auto promise = std::make_shared<std::promise<Outcome>>();
    std::future<Outcome> outcome = promise->get_future();
    QMetaObject::invokeMethod(keychainThread(), [=] {
        auto* job = new Job("hpcdeck", keychainThread());
        job->setKey(name);
        if (prepare) {
            prepare(*job);
        }
        QObject::connect(job, &QKeychain::Job::finished, [job, promise] {
            const auto* reading = qobject_cast<QKeychain::ReadPasswordJob*>(job);
            promise->set_value(
                {job->error(), job->errorString(), reading ? Secret(reading->textData()) : Secret()});
        });
        job->start();
    });
    // Long enough to type the keychain's own password.
    if (outcome.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {
        return {.message = "The keychain did not answer."};
    }
    return outcome.get();
}

} // namespace

QString problem()
{
    const Outcome outcome = perform<QKeychain::ReadPasswordJob>("probe");
    const bool answered = outcome.error == QKeychain::NoError || outcome.error == QKeychain::EntryNotFound;
    return answered ? QString() : outcome.message;
}

bool write(const QString& name, const Secret& secret)
{
    const auto held = std::make_shared<Secret>(secret.copy());
    const auto fill = [held](auto& job) { job.setTextData(QString::fromUtf8(held->reveal())); };
    return perform<QKeychain::WritePasswordJob>(name, fill).error == QKeychain::NoError;
}

std::optional<Secret> read(const QString& name)
{
    Outcome outcome = perform<QKeychain::ReadPasswordJob>(name);
    return outcome.secret.isEmpty() ? std::nullopt : std::optional(std::move(outcome.secret));
}

} // namespace hpcdeck::vault::keychain
