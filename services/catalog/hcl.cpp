#include "services/catalog/hcl.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>

namespace hpcdeck::catalog::hcl {
namespace {

class Scanner {
public:
    Scanner(const QString& text, const QString& file) : m_text(text), m_file(file) {}

    void readBody(Block& block, int depth)
    {
        requireDepth(depth);
        while (skipBlanks(true), m_at < m_text.size() && peek() != '}') {
            const qsizetype start = m_at;
            const int line = lineAt(start);
            const QString name = takeName();
            skipBlanks(false);
            if (take(u"=")) {
                block.attributes << Attribute{name, takeExpression(depth), line};
                continue;
            }
            Block inner{.type = name, .file = m_file, .line = line};
            for (; !take(u"{"); skipBlanks(false)) {
                inner.labels << (peek() == '"' ? takeLabel(depth) : takeName());
            }
            readBody(inner, depth + 1);
            if (!take(u"}")) {
                throw broken(start, "This block is not closed.");
            }
            inner.text = m_text.sliced(start, m_at - start);
            block.blocks << inner;
        }
        if (depth == 0 && m_at < m_text.size()) {
            throw broken(m_at, "This brace closes nothing.");
        }
    }

    QStringList readItems()
    {
        const qsizetype bracket = QStringView(u"([{").indexOf(peek());
        if (bracket < 0) {
            throw broken(0, "A bracket was expected.");
        }
        const QChar closing = QStringView(u")]}")[bracket];
        QStringList found{{}};
        for (++m_at; peek() != closing;) {
            const qsizetype start = m_at;
            if (m_at >= m_text.size()) {
                throw broken(0, "This bracket is not closed.");
            }
            if (skipBlanks(closing != '}'); m_at > start) {
                found.last() += ' ';
            } else if (take(u",") || take(u"\n")) {
                found << QString();
            } else {
                skipToken(0);
                found.last() += m_text.sliced(start, m_at - start);
            }
        }
        std::transform(found.begin(), found.end(), found.begin(),
                       [](const QString& item) { return item.trimmed(); });
        found.removeAll(QString());
        return found;
    }

private:
    QChar peek() const { return m_at < m_text.size() ? m_text[m_at] : QChar(); }

    bool take(QStringView word)
    {
        const bool found = QStringView(m_text).sliced(m_at).startsWith(word);
        m_at += found ? word.size() : 0;
        return found;
    }

    int lineAt(qsizetype position)
    {
        if (position < m_counted) {
            m_counted = 0;
            m_line = 1;
        }
        m_line += static_cast<int>(QStringView(m_text).sliced(m_counted, position - m_counted).count('\n'));
        m_counted = position;
        return m_line;
    }

    Error broken(qsizetype position, const QString& why)
    {
        return Error::input(QString("%1:%2 is not valid HCL.").arg(m_file).arg(lineAt(position)), why,
                            "Correct that line, and try again.");
    }

    void requireDepth(int depth)
    {
        if (depth > deepestNesting) {
            throw broken(m_at, QString("It nests deeper than %1 levels.").arg(deepestNesting));
        }
    }

    bool skipComment()
    {
        const qsizetype start = m_at;
        if (take(u"#") || take(u"//")) {
            const qsizetype end = m_text.indexOf('\n', m_at);
            m_at = end < 0 ? m_text.size() : end;
        } else if (take(u"/*")) {
            const qsizetype end = m_text.indexOf("*/", m_at);
            if (end < 0) {
                throw broken(start, "This comment is not closed.");
            }
            m_at = end + 2;
        }
        return m_at > start;
    }

    void skipBlanks(bool acrossLines)
    {
        while (m_at < m_text.size()) {
            if (peek().isSpace() && (acrossLines || peek() != '\n')) {
                ++m_at;
            } else if (!skipComment()) {
                return;
            }
        }
    }

    QString takeName()
    {
        const qsizetype start = m_at;
        while (peek().isLetterOrNumber() || peek() == '_' || peek() == '-') {
            ++m_at;
        }
        if (m_at == start) {
            throw broken(start, "An attribute (NAME = VALUE) or a block (NAME {…}) was expected.");
        }
        return m_text.sliced(start, m_at - start);
    }

    QString takeLabel(int depth)
    {
        const qsizetype start = m_at;
        skipString(depth);
        return m_text.sliced(start + 1, m_at - start - 2);
    }

    QString takeExpression(int depth)
    {
        skipBlanks(false);
        const qsizetype start = m_at;
        qsizetype end = start;
        for (; m_at < m_text.size() && peek() != '\n' && peek() != '}'; skipBlanks(false)) {
            skipToken(depth);
            end = m_at;
        }
        if (end == start) {
            throw broken(start, "A value is missing after the equals sign.");
        }
        return m_text.sliced(start, end - start);
    }

    // One character, or a whole string, heredoc or bracketed group.
    void skipToken(int depth)
    {
        const qsizetype bracket = QStringView(u"([{").indexOf(peek());
        if (peek() == '"') {
            skipString(depth);
        } else if (take(u"<<")) {
            skipHeredoc();
        } else if (bracket >= 0) {
            skipGroup(QStringView(u")]}")[bracket], m_at++, depth + 1);
        } else if (QStringView(u")]}").contains(peek())) {
            throw broken(m_at, "This bracket closes nothing.");
        } else {
            ++m_at;
        }
    }

    void skipGroup(QChar closing, qsizetype start, int depth)
    {
        requireDepth(depth);
        for (skipBlanks(true); peek() != closing; skipBlanks(true)) {
            if (m_at >= m_text.size()) {
                throw broken(start, "This bracket is not closed.");
            }
            skipToken(depth);
        }
        ++m_at;
    }

    void skipString(int depth)
    {
        for (const qsizetype start = m_at++; !take(u"\"");) {
            if (m_at >= m_text.size() || peek() == '\n') {
                throw broken(start, "This string is not closed.");
            }
            if (take(u"${") || take(u"%{")) {
                skipGroup('}', start, depth + 1);
            } else if (!take(u"$${") && !take(u"%%{") && !take(u"\\\\") && !take(u"\\\"")) {
                ++m_at;
            }
        }
    }

    void skipHeredoc()
    {
        const qsizetype start = m_at;
        take(u"-");
        const QString word = takeName();
        for (qsizetype end = m_text.indexOf('\n', m_at); end >= 0;) {
            const qsizetype next = m_text.indexOf('\n', end + 1);
            m_at = next < 0 ? m_text.size() : next;
            if (QStringView(m_text).sliced(end, m_at - end).trimmed() == word) {
                return;
            }
            end = next;
        }
        throw broken(start, "This heredoc is not closed.");
    }

    const QString& m_text;
    const QString& m_file;
    qsizetype m_at = 0;
    qsizetype m_counted = 0;
    int m_line = 1;
};

// In JSON syntax a type is an expression in a string, and a rule is made of templates.
QList<Block> variablesInJson(const QString& text, const QString& file)
{
    QString native;
    const QJsonObject variables = QJsonDocument::fromJson(text.toUtf8())["variable"].toObject();
    for (const QString& name : variables.keys()) {
        const QJsonValue variable = variables[name];
        native += "variable " + literal(name) + " {\n";
        native += variable["type"].isString() ? "type = " + variable["type"].toString() + '\n' : QString();
        for (const char* plain : {"description", "default", "sensitive", "nullable"}) {
            native +=
                variable[plain].isUndefined() ? QString() : plain + (" = " + literal(variable[plain])) + '\n';
        }
        const QJsonValue rules = variable["validation"];
        for (const QJsonValue rule : rules.isObject() ? QJsonArray{rules} : rules.toArray()) {
            native += "validation {\ncondition = \"" + rule["condition"].toString() +
                      "\"\nerror_message = " + literal(rule["error_message"]) + "\n}\n";
        }
        native += "}\n";
    }
    return parse(native, file).blocks;
}

QString quoted(const QString& text)
{
    // JSON's escapes are HCL's too, but for these two.
    QString written;
    const QString json = compactJson(text);
    for (qsizetype at = 0; at < json.size(); ++at) {
        const QString pair = json.mid(at, 2);
        if (json[at] == '\\') {
            static const QHash<QString, QString> respelled{{"\\b", "\\u0008"}, {"\\f", "\\u000c"}};
            written += respelled.value(pair, pair);
            ++at;
        } else {
            const bool opensSomething =
                json[at] == '{' && (QStringView(u"$%").contains(json[at - 1]) || json[at + 1].isUpper());
            written += opensSomething ? QString("\\u007b") : QString(json[at]);
        }
    }
    return written;
}

// As OpenTofu does with an override file: each attribute of a variable replaces that of its declaration.
void layOver(QList<Block>& blocks, const Block& over)
{
    const auto declared = std::find_if(blocks.begin(), blocks.end(), [&](const Block& block) {
        return over.type == "variable" && block.type == over.type && block.labels == over.labels;
    });
    if (declared == blocks.end()) {
        blocks << over;
        return;
    }
    for (const Attribute& attribute : over.attributes) {
        declared->attributes.removeIf([&](const Attribute& own) { return own.name == attribute.name; });
        declared->attributes << attribute;
    }
    declared->text = "variable " + literal(over.labels.value(0)) + " {\n";
    for (const Attribute& attribute : std::as_const(declared->attributes)) {
        declared->text += attribute.name + " = " + attribute.expression + '\n';
    }
    for (const Block& validation : std::as_const(declared->blocks)) {
        declared->text += validation.text + '\n';
    }
    declared->text += '}';
}

} // namespace

QString Block::expression(const QString& name) const
{
    const auto found = std::find_if(attributes.begin(), attributes.end(),
                                    [&](const Attribute& attribute) { return attribute.name == name; });
    return found == attributes.end() ? QString() : found->expression;
}

QList<Block> Block::blocksOf(const QString& blockType) const
{
    QList<Block> found;
    std::copy_if(blocks.begin(), blocks.end(), std::back_inserter(found),
                 [&](const Block& block) { return block.type == blockType; });
    return found;
}

Block parse(const QString& text, const QString& file)
{
    Block root{.text = text, .file = file, .line = 1};
    Scanner(text, file).readBody(root, 0);
    return root;
}

Block parseFolder(const QString& folder)
{
    static const QRegularExpression overrideFile(R"((\A|_)override\.(tf|tofu|tf\.json)\z)");
    Block all;
    QList<Block> overrides;
    const QStringList names =
        QDir(folder).entryList({"*.tf", "*.tofu", "*.tf.json"}, QDir::Files, QDir::Name);
    for (const QString& name : names) {
        QList<Block>& blocks = name.contains(overrideFile) ? overrides : all.blocks;
        if (name.endsWith(".json")) {
            blocks << variablesInJson(readText(folder + '/' + name), name);
        } else if (!name.endsWith(".tf") || !names.contains(name.chopped(2) + "tofu")) {
            blocks << parse(readText(folder + '/' + name), name).blocks;
        }
    }
    for (const Block& block : std::as_const(overrides)) {
        layOver(all.blocks, block);
    }
    return all;
}

QStringList items(const QString& group)
{
    return Scanner(group, "The expression").readItems();
}

Attribute member(const QString& item)
{
    static const QRegularExpression form(R"re(\A(?|"([^"]*)"|([\w-]+))\s*[=:]\s*(.*)\z)re",
                                         QRegularExpression::DotMatchesEverythingOption);
    const QRegularExpressionMatch match = form.match(item);
    return {match.captured(1), match.captured(2)};
}

QString literal(const QJsonValue& value, int indent)
{
    static const QRegularExpression bareKey(R"(\A(?!(for|null|true|false)\z)[A-Za-z_][\w-]*\z)");
    const QString inside(indent + 2, ' ');
    QStringList items;
    if (value.isObject()) {
        const QJsonObject object = value.toObject();
        for (auto it = object.begin(); it != object.end(); ++it) {
            items << inside + (it.key().contains(bareKey) ? it.key() : quoted(it.key())) + " = " +
                         literal(it.value(), indent + 2) + '\n';
        }
        return items.isEmpty() ? "{}" : "{\n" + items.join("") + QString(indent, ' ') + '}';
    }
    if (value.isArray()) {
        for (const QJsonValue item : value.toArray()) {
            items << literal(item, indent);
        }
        return '[' + items.join(", ") + ']';
    }
    return value.isString() ? quoted(value.toString()) : compactJson(value);
}

} // namespace hpcdeck::catalog::hcl
