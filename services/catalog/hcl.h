#pragma once

#include <QJsonValue>
#include <QStringList>

// The outline of HCL: its blocks and attributes, and where they stand. Expressions stay text; OpenTofu
// evaluates them.
namespace hpcdeck::catalog::hcl {

constexpr int deepestNesting = 64;

struct Attribute {
    QString name;
    QString expression;
    int line = 0;
};

struct Block {
    QString type;
    QStringList labels;
    QList<Attribute> attributes;
    QList<Block> blocks;
    QString text; // The whole block, as written.
    QString file;
    int line = 0;

    // Empty where it has no such attribute.
    QString expression(const QString& name) const;
    QList<Block> blocksOf(const QString& blockType) const;
};

// A file as a block without a type. Throws, with file and line, where the outline is broken.
Block parse(const QString& text, const QString& file);
// All .tf and .tofu files of a folder, by name, as one. Of files in JSON syntax it takes the variables alone.
// A variable in an override file is merged into its declaration.
Block parseFolder(const QString& folder);

// The items of a bracketed group such as [a, b] or {a = 1}, as text without their comments. Throws where it
// is no such group.
QStringList items(const QString& group);
// An item of an object, NAME = EXPRESSION. Its name is empty where it is no such item.
Attribute member(const QString& item);
// The value as an expression that means just that: nothing in its strings is a template or a placeholder.
QString literal(const QJsonValue& value, int indent = 0);

} // namespace hpcdeck::catalog::hcl
