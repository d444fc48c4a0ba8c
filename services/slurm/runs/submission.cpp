#include "services/slurm/runs/submission.h"

#include <QRegularExpression>

#include <optional>

namespace hpcdeck::slurm {
namespace {

struct SbatchOption {
    QString name; // The long one, for those that matter here.
    QString value;
    bool takesNextWord = false;
};

// sbatch takes any start of a name that fits one option alone.
QString fullNameOf(const QString& given, const QStringList& names)
{
    const auto found =
        std::find_if(names.begin(), names.end(), [&](const QString& name) { return name.startsWith(given); });
    return found != names.end() ? *found : QString();
}

// Those whose values may hold blanks.
const QStringList& freeTextOptions()
{
    static const QStringList names{"output", "error",  "input", "job-name",   "comment", "chdir",
                                   "wrap",   "export", "extra", "constraint", "wckey",   "bb"};
    return names;
}

SbatchOption longOptionIn(const QString& word)
{
    // These take no value, or one only after an equals sign.
    static const QStringList switches =
        QString(
            "consolidate-segments contiguous exclusive external get-user-env hold ignore-pbs immediate nice "
            "no-kill no-requeue oom-kill-step overcommit oversubscribe parsable propagate quiet reboot "
            "requeue resv-ports spread-job spread-segments stepmgr use-min-nodes verbose wait")
            .split(' ');
    const QString given = word.sliced(2).section('=', 0, 0);
    const bool takesNextWord = !word.contains('=') && fullNameOf(given, switches).isEmpty();
    return {fullNameOf(given, freeTextOptions()), word.section('=', 1), takesNextWord};
}

// Switches may share a word with the option that follows them, as in -Ho.
SbatchOption shortOptionIn(const QString& word)
{
    static const QHash<QChar, QString> names{{'o', "output"},   {'e', "error"}, {'i', "input"},
                                             {'J', "job-name"}, {'D', "chdir"}, {'C', "constraint"}};
    static const QRegularExpression parts(R"(\A-[HOQsvW]*(.?)(.*)\z)");
    const QRegularExpressionMatch match = parts.match(word);
    const QString letter = match.captured(1);
    if (letter.isEmpty() || letter == u"k" || letter == u"I") {
        return {};
    }
    return {names.value(letter.front()), match.captured(2), match.captured(2).isEmpty()};
}

bool isOptionWord(const QString& word)
{
    return word.size() > 1 && word.startsWith('-') && word != u"--";
}

SbatchOption takeOption(QStringList& words)
{
    const QString word = words.takeFirst();
    SbatchOption option = word.startsWith("--") ? longOptionIn(word) : shortOptionIn(word);
    if (option.takesNextWord && !words.isEmpty()) {
        option.value = words.takeFirst();
    }
    return option;
}

// Of a line of options in a script, which has quotes, backslashes and comments.
QStringList wordsOfDirective(const QString& line)
{
    QStringList words;
    QString word;
    QChar quote;
    for (qsizetype at = 0; at < line.size(); ++at) {
        const QChar letter = line[at];
        if (letter == '\\') {
            word += line.mid(++at, 1);
        } else if (!quote.isNull()) {
            quote = letter == quote ? QChar() : quote;
            word += quote.isNull() ? QString() : QString(letter);
        } else if (letter == '"' || letter == '\'') {
            quote = letter;
        } else if (letter == '#') {
            break;
        } else if (letter.isSpace()) {
            words << std::exchange(word, {});
        } else {
            word += letter;
        }
    }
    words << word;
    words.removeAll(QString());
    return words;
}

// The last one counts. Directives end with the script's first command.
QString valueInScript(const QString& name, const QString& script)
{
    const QString prefix = "#SBATCH";
    QStringList words;
    for (const QString& line : script.split('\n')) {
        if (line.startsWith(prefix)) {
            words << wordsOfDirective(line.sliced(prefix.size()));
        } else if (!line.trimmed().isEmpty() && !line.trimmed().startsWith('#')) {
            break;
        }
    }
    QString value;
    while (!words.isEmpty() && isOptionWord(words.first())) {
        const SbatchOption option = takeOption(words);
        value = option.name == name ? option.value : value;
    }
    return value;
}

// sbatch writes the command below a heading of its own.
std::optional<QString> wrappedCommandIn(const QString& script)
{
    const QString heading = "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n";
    return script.startsWith(heading) ? std::optional(script.sliced(heading.size()).trimmed()) : std::nullopt;
}

// The values that are known from elsewhere become one word each.
QStringList wordsOfCommandLine(const Submission& submission)
{
    QString line = submission.commandLine;
    const auto shorten = [&](const QString& option, const QString& value) {
        const QString pattern =
            "( " + option + "[ =]?)\\s*" + QRegularExpression::escape(value) + "(?=\\s|$)";
        if (const auto match = QRegularExpression(pattern).match(line); match.hasMatch()) {
            line.replace(match.capturedEnd(1), match.capturedEnd() - match.capturedEnd(1), "known");
        }
    };
    if (const std::optional<QString> command = wrappedCommandIn(submission.script)) {
        shorten("--wr(?:ap?)?", *command);
    }
    shorten("(?:-J|--job-name)", submission.jobName);
    return line.split(' ').mid(1);
}

struct CommandLineValues {
    QStringList sure;   // The option is sbatch's, and only where its value ends is in doubt.
    QStringList unsure; // It may be part of another value, or an argument of the script.
};

// sbatch's options end with the script's name. But a word after free text may also be more of that text.
CommandLineValues valuesOnCommandLine(const QString& name, const Submission& submission)
{
    constexpr qsizetype mostWordsOfName = 8;
    const bool isWrapKnown = wrappedCommandIn(submission.script).has_value();
    QStringList words = wordsOfCommandLine(submission);
    CommandLineValues values;
    bool isInDoubt = false;
    while (!words.isEmpty() && isOptionWord(words.first())) {
        const SbatchOption option = takeOption(words);
        QStringList readings{option.value};
        const bool isKnown = option.name == u"job-name" || (option.name == u"wrap" && isWrapKnown);
        while (!option.name.isEmpty() && !isKnown && !words.isEmpty() && !isOptionWord(words.first())) {
            const QString word = words.takeFirst();
            if (readings.size() < mostWordsOfName) {
                readings << readings.last() + ' ' + word;
            }
        }
        if (option.name == name) {
            // A longer name that exists is no accident.
            std::reverse(readings.begin(), readings.end());
            (isInDoubt ? values.unsure : values.sure) = readings;
        }
        isInDoubt = isInDoubt || readings.size() > 1 || (option.name == u"wrap" && !isWrapKnown);
        // Inside a wrapped command, any words may come between the options.
        while (isInDoubt && !words.isEmpty() && !isOptionWord(words.first())) {
            words.removeFirst();
        }
    }
    return values;
}

} // namespace

OutputGuess guessOutput(Stream stream, const Submission& submission)
{
    const QString name = stream == Stream::Errors ? "error" : "output";
    const CommandLineValues given = valuesOnCommandLine(name, submission);
    OutputGuess guess{given.sure, given.sure.size() == 1 && given.unsure.isEmpty()};
    if (given.sure.isEmpty()) {
        const QString inScript = valueInScript(name, submission.script);
        const bool followsOutput = stream == Stream::Errors && inScript.isEmpty();
        guess.patterns =
            followsOutput ? guessOutput(Stream::Output, submission).patterns : QStringList(inScript);
    }
    // Errors that may have a file of their own are looked for there first, as the output exists either way.
    const bool isUnsureFirst = stream == Stream::Errors && given.sure.isEmpty();
    guess.patterns = isUnsureFirst ? given.unsure + guess.patterns : guess.patterns + given.unsure;
    return guess;
}

} // namespace hpcdeck::slurm
