#include "services/cloud/account_file.h"

#include "services/core/error.h"
#include "services/core/files.h"

#include <QRegularExpression>

// Lines of NAME=VALUE are read by hand. QSettings knows neither `export`, single quotes nor NAME: VALUE,
// makes a list of a password with a comma, drops its backslashes, names no faulty line, and caches what it
// has read for the life of the process. A shell would run the file.
namespace hpcdeck::cloud {
namespace {

struct Assignment {
    QString section;
    QString variable;
    Secret value;
};

// The value after the equals sign: quoted, or bare up to a comment. Empty where a quote is not closed.
std::optional<QString> assignedValue(const QString& text)
{
    static const QRegularExpression quotedValue(
        R"re(\A(?|"((?:[^"\\]|\\.)*)"|'([^']*)'|[\x{201c}\x{2018}](.*)[\x{201d}\x{2019}])\s*([#;].*)?\z)re");
    static const QRegularExpression escape(R"(\\(["\\$`]))");
    static const QRegularExpression comment(R"((\A|\s)[#;].*|;\z)");

    if (const QRegularExpressionMatch match = quotedValue.match(text); match.hasMatch()) {
        QString value = match.captured(1);
        if (text.startsWith('"')) {
            value.replace(escape, "\\1");
        }
        return value;
    }
    if (text.startsWith('"') || text.startsWith('\'')) {
        return std::nullopt;
    }
    return QString(text).remove(comment).trimmed();
}

std::vector<Assignment> assignmentsIn(const AccountFile& file)
{
    static const QRegularExpression assignment(R"(\A(?:export\s+|set\s+|\$env:)?([\w.-]+)\s*[=:]\s*(.*)\z)");
    static const QRegularExpression heading(R"(\A\[\s*(.*?)\s*\])");
    static const QRegularExpression expansion(R"re(\A"?\$\{?(\w+)\}?"?\z)re");
    const QRegularExpression ownVariable(file.cloud.variables);

    std::vector<Assignment> found;
    QString section = "default";
    int number = 0;
    for (const QString& written : file.text.split('\n')) {
        ++number;
        const QString line = written.trimmed();
        if (const QRegularExpressionMatch match = heading.match(line); match.hasMatch()) {
            section = match.captured(1).toLower();
        }
        const QRegularExpressionMatch match = assignment.match(line);
        const AccountField* field = file.cloud.field(match.captured(1));
        // A script may ask for the password, and assign the variable that holds the answer.
        const bool isAskedFor = expansion.match(match.captured(2)).captured(1).contains(ownVariable);
        if (field == nullptr || isAskedFor) {
            continue;
        }
        std::optional<QString> value = assignedValue(match.captured(2));
        if (!value) {
            throw Error::input(QString("%1:%2 cannot be read.").arg(file.path).arg(number),
                               "The quotes around " + field->variable + " do not match.",
                               "Correct that line.");
        }
        found.push_back({section, field->variable, Secret(std::move(*value))});
    }
    return found;
}

} // namespace

bool AccountFile::hasKey(const QString& key) const
{
    const QString pattern = "(^|[{,])\\s*\"?" + key + "\"?\\s*:";
    return text.contains(QRegularExpression(pattern, QRegularExpression::MultilineOption));
}

vault::SecretValues AccountFile::fields() const
{
    if (isJson()) {
        return fieldsIn(parseJsonObject(text, path));
    }
    vault::SecretValues values;
    for (Assignment& assignment : assignmentsIn(*this)) {
        values[assignment.variable] = std::move(assignment.value);
    }
    return values;
}

vault::SecretValues AccountFile::fieldsIn(const QJsonValue& object) const
{
    vault::SecretValues values;
    for (const QString& key : object.toObject().keys()) {
        const AccountField* field = cloud.field(key);
        if (field != nullptr && object[key].isString()) {
            values[field->variable] = Secret(object[key].toString());
        }
    }
    return values;
}

std::map<QString, vault::SecretValues> AccountFile::sections() const
{
    std::map<QString, vault::SecretValues> bySection;
    for (Assignment& assignment : assignmentsIn(*this)) {
        bySection[assignment.section][assignment.variable] = std::move(assignment.value);
    }
    return bySection;
}

} // namespace hpcdeck::cloud
