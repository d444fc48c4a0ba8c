#include "services/cloud/aws/profiles.h"

#include "services/core/files.h"
#include "services/core/process.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

QStringList cellsOf(const QString& line, QChar separator)
{
    const QRegularExpression cell(QString(R"re((?:\A|%1) *(?|"((?:[^"]|"")*)"|([^%1]*)))re").arg(separator));
    QStringList cells;
    for (const QRegularExpressionMatch& match : cell.globalMatch(line)) {
        cells << match.captured(1).trimmed();
    }
    return cells;
}

// Empty where it is no such file.
vault::SecretValues valuesInCsv(const AccountFile& file)
{
    static const QRegularExpression heading(R"re(Access key ID"?\s*([,;\t])|([,;\t])\s*"?Access key ID)re",
                                            QRegularExpression::CaseInsensitiveOption);
    QStringList lines = file.text.split(QRegularExpression(R"(\R)")).filter(QRegularExpression(R"(\w)"));
    lines = lines.mid(std::max<qsizetype>(lines.indexOf(lines.filter(heading).value(0)), 0));
    const QRegularExpressionMatch match = heading.match(lines.value(0));
    if (!match.hasMatch()) {
        return {};
    }
    if (lines.size() != 2) {
        throw Error::input(file.path + " must hold the keys of one user.",
                           QString("It has %1 rows below its heading.").arg(lines.size() - 1),
                           "Leave just one.");
    }
    const QChar separator = (match.captured(1) + match.captured(2)).front();
    const QStringList names = cellsOf(lines.first(), separator);
    const QStringList cells = cellsOf(lines.last(), separator);
    QJsonObject row;
    for (qsizetype column = 0; column < names.size(); ++column) {
        row[names[column]] = cells.value(column);
    }
    return file.fieldsIn(row);
}

QStringList profilesIn(const QString& text)
{
    static const QRegularExpression heading(R"(^\s*\[\s*(?!sso-session |services )(?:profile\s+)?(.+?)\s*\])",
                                            QRegularExpression::MultilineOption);
    QStringList names;
    for (const QRegularExpressionMatch& match : heading.globalMatch(text)) {
        names << match.captured(1);
    }
    return names;
}

vault::SecretValues valuesOfProfile(const AccountFile& file, const QString& profile)
{
    std::map<QString, vault::SecretValues> sections = file.sections();
    vault::SecretValues values = std::move(sections[profile.toLower()]);
    values.merge(sections["profile " + profile.toLower()]);
    return values;
}

} // namespace

vault::SecretValues readAwsAccount(const AccountFile& file)
{
    if (file.isJson()) {
        const QJsonObject answer = parseJsonObject(file.text, file.path);
        return file.fieldsIn(answer["Credentials"].toObject(answer["AccessKey"].toObject(answer)));
    }
    if (vault::SecretValues row = valuesInCsv(file); !row.empty()) {
        return row;
    }
    const QStringList profiles = profilesIn(file.text);
    if (profiles.isEmpty()) {
        return file.fields();
    }
    if (profiles.size() > 1 && !profiles.contains(file.accountName)) {
        throw Error::input(
            file.path + " holds several profiles, and none is called " + file.accountName + '.', {},
            "Name the account after one of: " + profiles.join(", ") +
                ". Or leave the file out, and give AWS_PROFILE.");
    }
    QString profile = profiles.size() == 1 ? profiles.first() : file.accountName;
    vault::SecretValues values = valuesOfProfile(file, profile);
    if (!values.contains("AWS_ACCESS_KEY_ID")) {
        values["AWS_PROFILE"] = Secret(std::move(profile));
    }
    return values;
}

vault::SecretValues keysOfAwsProfile(const QString& profile, const Progress& progress)
{
    const Cloud& cloud = cloudCalled("aws");
    const QString path =
        qEnvironmentVariable("AWS_SHARED_CREDENTIALS_FILE", QDir::homePath() + "/.aws/credentials");
    if (QFile::exists(path)) {
        vault::SecretValues keys =
            valuesOfProfile({cloud, path, readText(path, largestAccountFile)}, profile);
        if (keys.contains("AWS_ACCESS_KEY_ID")) {
            return keys;
        }
    }
    const QString program = findProgram("aws");
    if (program.isEmpty()) {
        throw Error("The profile " + profile + " has no keys in " + path + '.',
                    "SSO and roles need the AWS CLI, which is not on PATH.",
                    "Install version 2.9 or later of it, or check the profile's name.", Error::Kind::Refused);
    }
    Command command{program, {"configure", "export-credentials", "--profile=" + profile, "--format=process"}};
    command.environment.insert("AWS_EC2_METADATA_DISABLED", "true");
    const Output output = run(command, progress, std::chrono::minutes(2));
    if (!output.ok()) {
        throw Error(
            "The profile " + profile + " gives no keys.", QString::fromUtf8(output.err).trimmed().left(300),
            "For SSO, run `aws sso login --profile " + profile + "`. The AWS CLI must be 2.9 or later.",
            Error::Kind::Denied);
    }
    return AccountFile{cloud, "The AWS CLI's answer", QString::fromUtf8(output.out)}.fields();
}

} // namespace hpcdeck::cloud
