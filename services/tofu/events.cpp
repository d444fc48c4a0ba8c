#include "services/tofu/events.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck::tofu {
namespace {

void addChange(const QJsonValue& change, QList<Change>& changes)
{
    static const QHash<QString, Change::Action> actions{{"create", Change::Action::Add},
                                                        {"update", Change::Action::Change},
                                                        {"replace", Change::Action::Replace},
                                                        {"delete", Change::Action::Destroy}};
    const QString address = change["resource"]["addr"].toString();
    // One that only gets a new address stays as it is.
    if (const QString action = change["action"].toString();
        !QStringList{"noop", "read", "move"}.contains(action)) {
        changes << Change{address, actions.value(action, Change::Action::Change), address};
    }
}

// The input that an error about a variable names: in the argument, the declaration, or the message.
QString variableIn(const QJsonValue& snippet, const QString& detail)
{
    static const QRegularExpression argument(R"re(\A\s*"?([\w-]+)"?\s*[=:])re");
    static const QRegularExpression named(R"re(var\.([\w-]+)|variable "([\w-]+)")re");
    const QString code = snippet["code"].toString();
    const QString context = snippet["context"].toString();

    QString variable = argument.match(code).captured(1);
    if (variable.isEmpty() || context.startsWith("variable")) {
        variable = named.match(code).captured(2);
    }
    if (variable.isEmpty()) {
        const QRegularExpressionMatch match = named.match(context + ' ' + detail);
        variable = match.captured(1) + match.captured(2);
    }
    return variable;
}

// The snippet is left out: it quotes values, which may be secret.
Diagnostic diagnosticOf(const QJsonValue& json)
{
    Diagnostic diagnostic{json["summary"].toString(), json["detail"].toString(), json["address"].toString(),
                          json["range"]["filename"].toString(), json["range"]["start"]["line"].toInt()};
    diagnostic.detail =
        diagnostic.detail.section("\n\nThis was checked by the validation rule", 0, 0).trimmed();

    if (diagnostic.summary.contains("variable")) {
        diagnostic.variable = variableIn(json["snippet"], diagnostic.detail);
    } else if (diagnostic.summary.contains("precondition")) {
        // The hpc modules start such a message with the input's name.
        static const QRegularExpression opening(R"(\A([a-z_]+): )");
        diagnostic.variable = opening.match(diagnostic.detail).captured(1);
        diagnostic.detail.remove(opening);
    }
    return diagnostic;
}

// OpenTofu's errors have no codes, so they are told apart here, and nowhere else, by what it writes.

bool isAboutOwnFullDisk(const Diagnostic& error)
{
    static const QRegularExpression full("no space left on device|disk quota exceeded",
                                         QRegularExpression::CaseInsensitiveOption);
    // One with an address is a resource's, and may be about another machine.
    return error.address.isEmpty() && error.text().contains(full);
}

// Whatever keeps it from taking the lock gets the same summary.
bool isAboutHeldLock(const Diagnostic& error)
{
    static const QRegularExpression held("already locked|temporarily unavailable|Lock Info:");
    return error.summary.contains("acquiring the state lock") && error.detail.contains(held);
}

bool isAboutProvider(const Diagnostic& error)
{
    return error.text().contains("provider", Qt::CaseInsensitive);
}

} // namespace

QString Diagnostic::text() const
{
    if (!variable.isEmpty()) {
        return variable + ": " + detail;
    }
    QString text = summary;
    if (!address.isEmpty()) {
        text.prepend(address + ": ");
    } else if (!file.isEmpty()) {
        text.prepend(file + ':' + QString::number(line) + ": ");
    }
    if (!detail.isEmpty()) {
        text += ". " + detail.left(1500);
    }
    return text;
}

void TofuEvents::read(QByteArrayView line, Progress& progress)
{
    const QJsonDocument event = QJsonDocument::fromJson(line.toByteArray());
    const QString type = event["type"].toString();

    if (!event.isObject() && !line.trimmed().isEmpty()) {
        otherLines << QString::fromUtf8(line).left(300);
    } else if (type == "planned_change") {
        addChange(event["change"], changes);
    } else if (type == "resource_drift") {
        addChange(event["change"], drift);
    } else if (type == "diagnostic" && event["diagnostic"]["severity"] == "error") {
        errors << diagnosticOf(event["diagnostic"]);
    } else if (type == "provision_progress") {
        readProvisionerOutput(event["hook"]);
    } else if (type == "outputs") {
        outputs = event["outputs"].toObject();
    } else if (type == "apply_start" || type == "apply_complete" || type == "apply_errored") {
        readResourceEvent(type, event["hook"], progress);
    }
}

void TofuEvents::readProvisionerOutput(const QJsonValue& hook)
{
    static const QString mark = "hpc-log: ";
    const QString line = hook["output"].toString();
    if (line.startsWith(mark)) {
        nodeLogs[hook["resource"]["addr"].toString()] << line.sliced(mark.size()).left(300);
    }
}

void TofuEvents::readResourceEvent(const QString& type, const QJsonValue& hook, Progress& progress)
{
    const QString address = hook["resource"]["addr"].toString();
    if (hook["action"] == "create") {
        begun[address] = hook["id_value"].toString();
    }
    const auto replacesIt = [&](const Change& change) {
        return change.address == address && change.action == Change::Action::Replace;
    };
    // The first half of a replacement is not its end.
    const bool halfway = hook["action"] == "delete" && !begun.contains(address) &&
                         std::any_of(changes.begin(), changes.end(), replacesIt);

    ResourceEvent::State state = ResourceEvent::State::Started;
    if (type == "apply_errored") {
        state = ResourceEvent::State::Failed;
    } else if (type == "apply_complete" && !halfway) {
        state = ResourceEvent::State::Done;
    }
    progress.resource({address, state, hook["elapsed_seconds"].toInt()});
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
        // OpenTofu itself says only that the script has failed.
        causes << (nodeLogs.contains(error.address) ? nodeLogs[error.address].join('\n') : error.text());
    }
    causes.removeDuplicates();
    const QString why = (causes.isEmpty() ? otherLines : causes).mid(0, 12).join('\n');
    if (!nodeLogs.isEmpty()) {
        return Error("A node could not be set up.", why, advice).about(Error::Topic::NodeSetUp);
    }
    if (!errors.isEmpty() && !errors.first().variable.isEmpty()) {
        return Error::input("An input is not valid.", why, "Correct it, and try again.",
                            errors.first().variable);
    }
    if (std::any_of(errors.begin(), errors.end(), isAboutOwnFullDisk)) {
        return {"OpenTofu found a disk full.", why, "Free some space. " + advice};
    }
    if (std::any_of(errors.begin(), errors.end(), isAboutHeldLock)) {
        return {"Another operator holds this deployment's state lock.", why,
                "Wait for their operation to end, then try again."};
    }
    if (std::any_of(errors.begin(), errors.end(), isAboutProvider)) {
        return Error(what, why, advice).about(Error::Topic::TofuProvider);
    }
    return {what, why, advice};
}

} // namespace hpcdeck::tofu
