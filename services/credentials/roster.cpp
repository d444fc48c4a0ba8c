#include "services/credentials/roster.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "services/slurm/policy/keys.h"
#include <QRegularExpression>

namespace hpcdeck::credentials {
namespace {

struct Sheet {
    QList<QStringList> rows;
    qsizetype heading = 0;
    // Columns, or -1.
    qsizetype name = -1;
    qsizetype key = -1;
    qsizetype account = -1;
};

// RFC 4180, with each cell trimmed. Empty where a quote is not closed.
std::optional<QList<QStringList>> rowsIn(const QString& text, QChar separator)
{
    QList<QStringList> rows{{}};
    QString cell;
    bool isQuoted = false;
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar letter = text[at];
        if (isQuoted && letter == '"' && text.mid(at + 1, 1) == u"\"") {
            cell += text[++at];
        } else if (letter == '"' && (isQuoted || QStringView(cell).trimmed().isEmpty())) {
            isQuoted = !isQuoted;
        } else if (isQuoted || (letter != separator && letter != '\n')) {
            cell += letter;
        } else {
            rows.last() << std::exchange(cell, {}).trimmed();
            if (letter == '\n') {
                rows.emplace_back();
            }
        }
    }
    rows.last() << cell.trimmed();
    return isQuoted ? std::nullopt : std::optional(rows);
}

// The first of the names that a heading has, whatever its case, blanks and punctuation.
qsizetype columnCalled(const QStringList& names, QStringList headings)
{
    static const QRegularExpression notLetter(R"(\P{L})");
    headings.replaceInStrings(notLetter, {});
    for (const QString& name : names) {
        for (qsizetype column = 0; column < headings.size(); ++column) {
            if (headings[column].compare(name, Qt::CaseInsensitive) == 0) {
                return column;
            }
        }
    }
    return -1;
}

// Its separator is the one that gives the most headings, in a row near the top.
Sheet sheetIn(const QString& text, const QString& fileName)
{
    constexpr qsizetype mostTitleRows = 20;
    Sheet best;
    bool hasOpenQuote = false;
    for (const QChar separator : QStringView(u",;\t|")) {
        const std::optional<QList<QStringList>> rows = rowsIn(text, separator);
        hasOpenQuote = hasOpenQuote || !rows;
        for (qsizetype index = 0; rows && index < std::min(rows->size(), mostTitleRows); ++index) {
            const QStringList& headings = rows->at(index);
            // A class list often has the login beside the person's full name.
            const qsizetype name = columnCalled({"username", "login", "loginname", "user", "name"}, headings);
            if (name >= 0 && (best.name < 0 || headings.size() > best.rows[best.heading].size())) {
                best = {
                    *rows, index, name,
                    columnCalled({"key", "publickey", "sshkey", "sshpublickey", "publicsshkey"}, headings),
                    columnCalled({"account", "slurmaccount"}, headings)};
            }
            if (name >= 0) {
                break;
            }
        }
    }
    if (best.name < 0 && hasOpenQuote) {
        throw Error::input(fileName + " has a quotation mark that is not closed.", {},
                           "Save it as CSV again.", "file");
    }
    if (best.name < 0) {
        throw Error::input(fileName + " has no column with the heading name.", {},
                           "Give it a first row such as name,key,account. Only name is required.", "file");
    }
    return best;
}

void fillFromRow(PersonRequest& person, const QStringList& row, const Sheet& sheet)
{
    if (!row.mid(sheet.rows[sheet.heading].size()).join(QString()).isEmpty()) {
        throw Error::input("It has more cells than there are headings.", {}, "Give each column a heading.");
    }
    person.user = row.value(sheet.name).toLower();
    if (person.user.isEmpty()) {
        throw Error::input("It has no name.", {}, "Give it a login name, or delete the row.");
    }
    requireUserName(person.user);
    if (const QString key = row.value(sheet.key); !key.isEmpty()) {
        person.publicKey = publicKeyIn(key);
    }
    if (const QString account = row.value(sheet.account); !account.isEmpty()) {
        person.account = slurm::policyNameFrom(account, "account", "file");
    }
    // A key that is passed over would leave its owner with a password that they do not expect.
    for (qsizetype column = 0; column < row.size(); ++column) {
        if (column != sheet.key && row[column].contains(" AAAA")) {
            throw Error::input("It has an SSH key outside the column key.", {},
                               "Give that column the heading key.");
        }
    }
}

} // namespace

QList<PersonRequest> parseRoster(const QString& text, const QString& fileName)
{
    const Sheet sheet = sheetIn(text, fileName);
    QList<PersonRequest> people;
    QHash<QString, qsizetype> rowsByValue;
    for (qsizetype index = sheet.heading + 1; index < sheet.rows.size(); ++index) {
        const QStringList& row = sheet.rows[index];
        if (row.join(QString()).isEmpty()) {
            continue;
        }
        if (people.size() == mostPeopleInRoster) {
            throw Error::input(fileName + " has more than " + grouped(mostPeopleInRoster) + " people.", {},
                               "Split it.", "file");
        }
        PersonRequest person{.origin = QString("Row %1 of %2").arg(index + 1).arg(fileName)};
        try {
            fillFromRow(person, row, sheet);
            for (const auto& [what, value] :
                 {std::pair{"name", person.user}, {"key", person.publicKey.section(' ', 1, 1)}}) {
                if (!value.isEmpty() && rowsByValue.contains(value)) {
                    throw Error::input(QString("Row %1 has the same %2.").arg(rowsByValue[value]).arg(what),
                                       {}, "Correct or delete one of the two.");
                }
                rowsByValue[value] = index + 1;
            }
        } catch (const Error& error) {
            person.blame(error).raise();
        }
        people << person;
    }
    if (people.isEmpty()) {
        throw Error::input(fileName + " has headings, but no people.", {}, "Add a row for each.", "file");
    }
    return people;
}

QList<PersonRequest> readRoster(const QString& path)
{
    const QFileInfo file(path);
    if (QStringList{"xlsx", "xls", "ods", "numbers"}.contains(file.suffix().toLower())) {
        throw Error::input(file.fileName() + " is a workbook.", {},
                           "Save its sheet as CSV, and give that file.", "file");
    }
    return parseRoster(readText(path), file.fileName());
}

} // namespace hpcdeck::credentials
