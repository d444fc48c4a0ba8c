#include "services/tofu/events.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

void addChange(const QJsonValue& change, QList<Change>& changes)
{
    static const QHash<QString, Change::Action> actions{{"create", Change::Action::Add},
                                                        {"update", Change::Action::Change},
                                                        {"replace", Change::Action::Replace},
                                                        {"delete", Change::Action::Destroy}};
    const QString address = change["resource"]["addr"].toString();
    if (const QString action = change["action"].toString(); action != "noop" && action != "read") {
        changes << Change{address, actions.value(action, Change::Action::Change), address};
    }
}

// The snippet is left out: it quotes values, which may be secret.
Diagnostic diagnosticOf(const QJsonValue& json)
{
    Diagnostic diagnostic{json["summary"].toString(), json["detail"].toString(), json["address"].toString(),
                          json["range"]["filename"].toString(), json["range"]["start"]["line"].toInt()};
    diagnostic.detail = diagnostic.detail.section("\n\nThis was checked by the validation rule", 0, 0).trimmed();

    static const QRegularExpression argument(R"re(\A\s*"?([\w-]+)"?\s*[=:])re");
    static const QRegularExpression named(R"re(var\.([\w-]+)|variable "([\w-]+)")re");
    if (diagnostic.summary.contains("variable")) {
        const QRegularExpressionMatch match = named.match(json["snippet"]["context"].toString() + ' ' + diagnostic.detail);
        diagnostic.variable = argument.match(json["snippet"]["code"].toString()).captured(1);
        if (diagnostic.variable.isEmpty() || json["snippet"]["context"].toString().startsWith("variable")) {
            diagnostic.variable = named.match(json["snippet"]["code"].toString()).captured(2);
        }
        if (diagnostic.variable.isEmpty()) {
            diagnostic.variable = match.captured(1) + match.captured(2);
        }
    } else if (diagnostic.summary.contains("precondition")) {
        // The hpc modules start such a message with the input's name.
        static const QRegularExpression opening(R"(\A([a-z_]+): )");
        diagnostic.variable = opening.match(diagnostic.detail).captured(1);
        diagnostic.detail.remove(opening);
    }
    return diagnostic;
}

} // namespace

QString Diagnostic::text() const
{
    if (!variable.isEmpty()) {
        return variable + ": " + detail;
    }
    const QString place = !address.isEmpty() ? address : file.isEmpty() ? QString() : file + ':' + QString::number(line);
    return (place.isEmpty() ? QString() : place + ": ") + summary + (detail.isEmpty() ? QString() : ". " + detail.left(1500));
}

void TofuEvents::read(QByteArrayView line, Progress& progress)
{
    const QJsonDocument event = QJsonDocument::fromJson(line.toByteArray());
    const QString type = event["type"].toString();
    const QJsonValue hook = event["hook"];
    const QString address = hook["resource"]["addr"].toString();

    if (!event.isObject() && !line.trimmed().isEmpty()) {
        otherLines << QString::fromUtf8(line).left(300);
    } else if (type == "planned_change" || type == "resource_drift") {
        addChange(event["change"], type == "planned_change" ? changes : drift);
    } else if (type == "diagnostic" && event["diagnostic"]["severity"] == "error") {
        errors << diagnosticOf(event["diagnostic"]);
    } else if (type == "outputs") {
        outputs = event["outputs"].toObject();
    } else if (type == "apply_start" || type == "apply_complete" || type == "apply_errored") {
        using State = ResourceEvent::State;
        if (hook["action"] == "create") {
            begun[address] = hook["id_value"].toString();
        }
        // The first half of a replacement is not its end.
        const bool halfway = type == "apply_complete" && hook["action"] == "delete" &&
                             std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
                                 return change.address == address && change.action == Change::Action::Replace && !begun.contains(address);
                             });
        const State state = type == "apply_start" || halfway ? State::Started : type == "apply_complete" ? State::Done : State::Failed;
        progress.resource({address, state, hook["elapsed_seconds"].toInt()});
    }
}

TofuEvents TofuEvents::of(const QByteArray& lines)
{
    TofuEvents events;
    Progress unheard;
    for (const QByteArray& line : lines.split('\n')) {
        events.read(line, unheard);
    }
    return events;
}

Error TofuEvents::failure(const QString& what, const QString& advice) const
{
    QStringList causes;
    for (const Diagnostic& error : errors) {
        causes << error.text();
    }
    causes.removeDuplicates();
    const QString why = (causes.isEmpty() ? otherLines : causes).mid(0, 12).join('\n');
    if (!errors.isEmpty() && !errors.first().variable.isEmpty()) {
        return Error::input("An input is not valid.", why, "Correct it, and try again.", errors.first().variable);
    }
    if (why.contains("acquiring the state lock")) {
        return {"Another operator holds this deployment's state lock.", why, "Wait for their operation to end, then try again."};
    }
    return {what, why, advice};
}

} // namespace hpcdeck
