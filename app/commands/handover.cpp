#include "app/commands/command.h"

#include "services/core/process.h"
#include "services/core/text.h"
#include "services/credentials/handover.h"
#include "services/credentials/people.h"

namespace hpcdeck::commands {
namespace {

// The window's program holds the clipboard, so that this one needs no GUI library. The secret reaches it by a
// pipe.
void holdOnClipboard(const Secret& secret, const Progress& progress)
{
    Command holder{windowProgram(), {"--hold-clipboard"}};
    holder.input = QByteArray::fromRawData(secret.reveal().data(), secret.reveal().size());
    if (const Output output = run(holder, progress); !output.ok()) {
        throw Error("The clipboard cannot be used.", output.complaint(), "Run this in a desktop session.");
    }
}

} // namespace

void addHandover(const Subcommand& root)
{
    const Subcommand command = root.add("handover", "Print what a user needs to log in, without any secret",
                                        "handover lab --copy-token");
    const QString& name = command.cluster();
    const QString& user = command.text("--user", "One of `hpcdeck user list`, instead of the first user");
    const bool& token = command.flag(
        "--copy-token", "Put a single-use Vault wrapping token on the clipboard, which clears itself");
    const bool& password =
        command.flag("--copy-password", "Put the password itself on the clipboard, after asking");
    command.reports(false).asks().runs([&](Context& context) {
        Services& services = context.services();
        const Cluster cluster = credentials::asSeenBy(user, services.store.cluster(name));
        const credentials::Handover handover = credentials::handoverOf(cluster, services);
        const QJsonObject json{{"host", handover.host},
                               {"port", handover.port},
                               {"user", handover.user},
                               {"host_key", handover.fingerprint},
                               {"vault", orNull(handover.vault)},
                               {"reference", orNull(handover.reference)},
                               {"policy", orNull(handover.policy)},
                               {"note", orNull(handover.note())}};
        if (context.json) {
            context.print(json);
        } else {
            context.print(printableLines(handover.text()).toUtf8());
        }
        if (token || password) {
            const credentials::HandoverSecret which =
                password ? credentials::HandoverSecret::Password : credentials::HandoverSecret::WrappingToken;
            windowProgram();
            Console::catchSignals();
            credentials::handOverSecret(cluster, which, services, context.console, [&](const Secret& secret) {
                Console::say(credentials::clipboardNote(which));
                holdOnClipboard(secret, context.console);
            });
        }
        return Done;
    });
}

} // namespace hpcdeck::commands
