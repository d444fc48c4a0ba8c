// The keychain where there is no QtKeychain for Qt 6, as on conda-forge. Its items are those that QtKeychain
// writes through the same library, so either build finds the other's.

#include "services/vault/keychain.h"

#include <future>
#include <libsecret/secret.h>

namespace hpcdeck::vault::keychain {
namespace {

const SecretSchema schema{"org.qt.keychain",
                          SECRET_SCHEMA_DONT_MATCH_NAME,
                          {{"user", SECRET_SCHEMA_ATTRIBUTE_STRING},
                           {"server", SECRET_SCHEMA_ATTRIBUTE_STRING},
                           {"type", SECRET_SCHEMA_ATTRIBUTE_STRING}}};

// Returns what went wrong. The call gets long enough to type the keychain's own password.
QString perform(const std::function<void(GCancellable*, GError**)>& call)
{
    if (!hasDesktopSession()) {
        return "There is no desktop session.";
    }
    g_autoptr(GCancellable) cancel = g_cancellable_new();
    g_autoptr(GError) error = nullptr;
    const std::future<void> done = std::async(std::launch::async, call, cancel, &error);
    if (done.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {
        g_cancellable_cancel(cancel);
        done.wait();
        return "The keychain did not answer.";
    }
    return error != nullptr ? error->message : QString();
}

QString lookUp(const QString& name, Secret& found)
{
    return perform([&](GCancellable* cancel, GError** error) {
        gchar* text = secret_password_lookup_sync(&schema, cancel, error, "user", qUtf8Printable(name),
                                                  "server", "hpcdeck", "type", "plaintext", nullptr);
        found = Secret(QByteArray(text));
        secret_password_free(text);
    });
}

} // namespace

QString problem()
{
    Secret none;
    return lookUp("probe", none);
}

bool write(const QString& name, const Secret& secret)
{
    const Secret terminated(secret.reveal().toByteArray() + '\0');
    return perform([&](GCancellable* cancel, GError** error) {
               secret_password_store_sync(&schema, SECRET_COLLECTION_DEFAULT,
                                          qUtf8Printable("hpcdeck/" + name), terminated.reveal().data(),
                                          cancel, error, "user", qUtf8Printable(name), "server", "hpcdeck",
                                          "type", "plaintext", nullptr);
           })
        .isEmpty();
}

std::optional<Secret> read(const QString& name)
{
    Secret found;
    lookUp(name, found);
    return found.isEmpty() ? std::nullopt : std::optional(std::move(found));
}

} // namespace hpcdeck::vault::keychain
