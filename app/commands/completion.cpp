#include "app/commands/command.h"

#include "services/catalog/catalog.h"
#include "services/cloud/clouds.h"
#include "services/core/files.h"

#include <CLI/CLI.hpp>

namespace hpcdeck::commands {
namespace {

// By the name that the help gives the value.
QStringList valuesFor(const CLI::Option& option, const QString& command, Context& context)
{
    const QString name = QString::fromStdString(option.get_name());
    QStringList values;
    const bool namesCluster =
        name == "NAME" && !QStringList{"create", "attach", "adopt", "account", "module"}.contains(command);
    if (namesCluster || name == "--cluster") {
        for (const Cluster& cluster : context.services().store.clusters()) {
            values << cluster.name;
        }
    } else if (name == "--module" || name == "SOURCE") {
        for (const catalog::CatalogItem& offer : catalog::items()) {
            values << (offer.provider.isEmpty() || name == "--module" ? offer.module
                                                                      : offer.module + '/' + offer.provider);
        }
    } else if (name == "--provider" && (command == "account" || command == "cloud")) {
        std::transform(cloud::knownClouds().begin(), cloud::knownClouds().end(), std::back_inserter(values),
                       [](const cloud::Cloud& cloud) { return cloud.name; });
    } else if (name == "--provider") {
        values = catalog::hpcProviders();
    } else if (name == "--consent") {
        values = consentNames();
    } else if (name == "SHELL") {
        values = {"bash", "zsh"};
    }
    return values;
}

} // namespace

QStringList completionsFor(const CLI::App& root, const QStringList& words, Context& context)
{
    const CLI::App* command = &root;
    const CLI::Option* awaited = nullptr;
    size_t given = 0;
    for (const QString& word : words.first(words.size() - 1)) {
        const auto below = command->get_subcommands(
            [&](const CLI::App* other) { return other->get_name() == word.toStdString(); });
        if (word == "--") {
            return {};
        }
        if (std::exchange(awaited, nullptr) != nullptr) {
            continue;
        }
        if (word.startsWith('-')) {
            const CLI::Option* option = command->get_option_no_throw(word.toStdString());
            awaited = option != nullptr && option->get_items_expected_min() > 0 ? option : nullptr;
        } else if (below.empty()) {
            ++given;
        } else {
            command = below.front();
        }
    }

    QStringList found;
    const auto places =
        command->get_options([](const CLI::Option* option) { return option->get_positional(); });
    if (awaited != nullptr) {
        found = valuesFor(*awaited, words.first(), context);
    } else if (words.last().startsWith('-')) {
        for (const CLI::Option* option :
             command->get_options([](const CLI::Option* other) { return other->nonpositional(); })) {
            found << QString::fromStdString(option->get_name());
        }
    } else if (!places.empty() && (given < places.size() || places.back()->get_allow_extra_args())) {
        found = valuesFor(*places[std::min(given, places.size() - 1)], words.first(), context);
    } else {
        for (const CLI::App* below : command->get_subcommands({})) {
            found << QString::fromStdString(below->get_name());
        }
    }
    found.removeIf([&](const QString& candidate) { return !candidate.startsWith(words.last()); });
    found.removeDuplicates();
    return found;
}

void addCompletion(const Subcommand& root)
{
    const Subcommand command =
        root.add("completion", "Print the script that completes commands and names in a shell",
                 "completion bash >>~/.bash_completion");
    const QString& shell = command.text("SHELL", "bash or zsh");
    command.runs([&](Context& context) {
        if (shell != "bash" && shell != "zsh") {
            throw Error::input("There is no completion for \"" + shell + "\".", {}, "Choose bash or zsh.");
        }
        context.print(readFile(":/completion/hpcdeck." + shell));
        return Done;
    });
}

} // namespace hpcdeck::commands
