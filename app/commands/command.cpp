#include "app/commands/command.h"

#include "services/core/log.h"
#include "services/core/moment.h"

#include <CLI/CLI.hpp>

namespace hpcdeck::commands {
namespace {

template <typename Value>
Value& kept(Value value = {})
{
    static std::list<Value> values;
    return values.emplace_back(std::move(value));
}

std::string bareName(const QString& names)
{
    return QString(names).remove('[').remove(']').toStdString();
}

bool isRequired(const QString& names)
{
    return !names.startsWith('-') && !names.startsWith('[');
}

} // namespace

QStringList consentNames()
{
    return {"replace-head",   "destroy-cloud",    "local-state",    "strays-deleted",
            "forget-missing", "delete-leftovers", "cancel-jobs",    "show-secrets",
            "clear-state",    "wipe-disks",       "missing-rights", "lose-data"};
}

void addVerboseFlag(CLI::App& command)
{
    command.add_flag_callback("--verbose", logs::beVerbose,
                              "Log each step, with no secret, to standard error");
}

Subcommand Subcommand::add(const QString& name, const QString& description, const QString& example) const
{
    CLI::App* added = m_app->add_subcommand(name.toStdString(), description.toStdString());
    added->footer(example.isEmpty() ? "" : ("Example:\n  hpcdeck " + example).toStdString());
    m_app->require_subcommand(m_app->get_parent() == nullptr ? 0 : 1, 1);
    addVerboseFlag(*added);
    return {*added, *m_context};
}

Subcommand Subcommand::below(const QString& name) const
{
    return {*m_app->get_subcommand(name.toStdString()), *m_context};
}

const QString& Subcommand::text(const QString& names, const QString& help, const QString& fallback) const
{
    QString& value = kept(fallback);
    const auto store = [&value](const std::string& given) { value = QString::fromStdString(given); };
    m_app->add_option_function<std::string>(bareName(names), store, help.toStdString())
        ->required(isRequired(names))
        ->type_name(names.startsWith('-') ? "TEXT" : "");
    return value;
}

const QStringList& Subcommand::texts(const QString& names, const QString& help) const
{
    auto& values = kept<QStringList>();
    const auto store = [&values](const CLI::results_t& given) {
        std::transform(given.begin(), given.end(), std::back_inserter(values), QString::fromStdString);
        return true;
    };
    CLI::Option* option = m_app->add_option(bareName(names), store, help.toStdString())
                              ->required(isRequired(names))
                              ->take_all();
    if (names.startsWith('-')) {
        option->type_name("TEXT");
    } else {
        option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
    }
    return values;
}

const QStringList& Subcommand::rest(const QString& help) const
{
    m_app->footer(("After --: " + help + ".\n\n").toStdString() + m_app->get_footer());
    return m_context->rest;
}

const int& Subcommand::number(const QString& names, const QString& help, int least, int most) const
{
    int& value = kept(0);
    m_app->add_option(names.toStdString(), value, help.toStdString())
        ->check(CLI::Range(least, most).description(""))
        ->type_name("N");
    return value;
}

const int& Subcommand::seconds(const QString& names, const QString& help, int least, int most) const
{
    int& value = kept(0);
    const auto take = [&value, names, least, most](const std::string& typed) {
        const QString text = QString::fromStdString(typed);
        const std::optional<qint64> seconds = unitsInSpan(text, 1);
        if (!seconds || *seconds < least || *seconds > most) {
            throw Error::input('"' + text.left(60) + "\" does not fit " + names + '.', {},
                               "Give seconds, or a span such as 30m, from " + spanInWords(least) + " to " +
                                   spanInWords(most) + '.');
        }
        value = static_cast<int>(*seconds);
    };
    m_app->add_option_function<std::string>(names.toStdString(), take, help.toStdString())->type_name("SPAN");
    return value;
}

const bool& Subcommand::flag(const QString& names, const QString& help) const
{
    bool& value = kept(false);
    m_app->add_flag(names.toStdString(), value, help.toStdString());
    return value;
}

const Subcommand& Subcommand::reports(bool table) const
{
    CLI::Option* json = m_app->add_flag("--json", m_context->json, "Print JSON");
    if (table) {
        m_app->add_flag("--csv", m_context->csv, "Print CSV")->excludes(json);
    }
    return *this;
}

const Subcommand& Subcommand::asks() const
{
    std::vector<std::string> names;
    for (const QString& name : consentNames()) {
        names.push_back(name.toStdString());
    }
    m_app->add_flag("-y,--yes", m_context->console.yes, "Do not ask first");
    m_app->add_option("--consent", "Agree beforehand to a loss or risk that --yes does not cover")
        ->take_all()
        ->type_name("")
        ->check(CLI::IsMember(names))
        ->each([context = m_context](const std::string& name) {
            context->console.consents << QString::fromStdString(name);
        });
    return *this;
}

void Subcommand::runs(const std::function<int(Context&)>& body) const
{
    m_app->callback([body, context = m_context] { throw Exit{body(*context)}; });
}

void Subcommand::changes(const std::function<int(Context&)>& body, const bool* harmless) const
{
    asks().runs([body, harmless](Context& context) {
        if (!context.console.yes && !Console::hasTerminal() && (harmless == nullptr || !*harmless)) {
            throw Error::input("This command asks first, and there is no terminal to ask on.", {},
                               "Nothing has changed. To agree, add --yes.");
        }
        Console::catchSignals();
        return body(context);
    });
}

} // namespace hpcdeck::commands
