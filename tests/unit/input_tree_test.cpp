#include "models/forms/input_tree.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>

namespace hpcdeck {

class InputTreeTest : public QObject {
    Q_OBJECT

    using Kind = forms::FormRow::Kind;

    static forms::InputTree treeOf(const QString& type, const QByteArray& fallback = {},
                                   const QJsonArray& columns = {})
    {
        const QJsonValue value = fallback.isEmpty()
                                     ? QJsonValue::Undefined
                                     : parseJsonObject("{\"a\":" + fallback + '}', "f").value("a");
        return {{.inputs = {{.name = "a",
                             .type = catalog::Type::parse(type),
                             .defaultValue = value,
                             .required = fallback.isEmpty(),
                             .columns = columns}}},
                {}};
    }
    static forms::FormRow rowIn(forms::InputTree& tree, const QString& id)
    {
        for (qsizetype index = 0; index < tree.rows().size(); ++index) {
            const forms::FormRow line = tree.rows().at(index);
            for (const forms::FormRow& row : QList{line} + line.cells) {
                if (row.id == id) {
                    return row;
                }
            }
            if (line.kind == Kind::Group && !line.open) {
                tree.toggle(line);
            }
        }
        throw Error("There is no row " + id, {}, {});
    }

private Q_SLOTS:
    void unsetNullAndEmptyStayApart()
    {
        for (const auto& [type, empty] : {std::pair{"string", R"({"a":""})"},
                                          {"list(string)", R"({"a":[]})"},
                                          {"map(any)", R"({"a":{}})"}}) {
            forms::InputTree tree = treeOf(type, "null");
            QStringList seen{rowIn(tree, "a").placeholder};
            for (const auto& [verb, expected] : {std::pair{forms::Verb::Null, R"({"a":null})"},
                                                 {forms::Verb::Empty, empty},
                                                 {forms::Verb::Unset, "{}"}}) {
                QVERIFY(rowIn(tree, "a").verbs.contains(verb));
                tree.apply(rowIn(tree, "a"), verb);
                QCOMPARE(compactJson(tree.values()), expected);
                seen << rowIn(tree, "a").placeholder;
            }
            QCOMPARE(seen, QStringList({"not set", "null", "empty", "not set"}));
        }
    }

    void editingAMemberKeepsTheRestOfTheDefault()
    {
        forms::InputTree tree = treeOf("object({ b = number, c = optional(object({ d = bool, e = "
                                       "optional(string, \"x\") })), t = tuple([string, number]) })",
                                       R"({"b": 1, "t": ["s", 2]})");
        QCOMPARE(rowIn(tree, "a.c.e").placeholder, "x");
        QCOMPARE(rowIn(tree, "a.c.d").placeholder, "required");
        QCOMPARE(tree.values(), QJsonObject());
        tree.setText(rowIn(tree, "a.c.d"), "true");
        tree.setText(rowIn(tree, "a.t.1"), "1.50");
        QCOMPARE(rowIn(tree, "a.t.1").text, "1.50");
        tree.setText(rowIn(tree, "a.t.0"), "");
        QCOMPARE(compactJson(tree.values()), R"({"a":{"b":1,"c":{"d":true},"t":[null,1.5]}})");
    }

    void rowsAreAddedMovedAndRemoved()
    {
        forms::InputTree tree = treeOf("list(object({ n = string }))");
        for (const char* name : {"x", "y", "z"}) {
            tree.setText(rowIn(tree, tree.add(rowIn(tree, "a add"), {}) + ".n"), name);
        }
        tree.apply(rowIn(tree, "a.2"), forms::Verb::MoveUp);
        tree.apply(rowIn(tree, "a.0"), forms::Verb::Remove);
        QCOMPARE(compactJson(tree.values()), R"({"a":[{"n":"z"},{"n":"y"}]})");
        QCOMPARE(rowIn(tree, "a.0.n").text, "z");
    }

    void aTableEditsTagsAndOneOfThemAsAFlag()
    {
        forms::InputTree tree =
            treeOf("map(object({ type = string, tags = list(string) }))", {},
                   {"type", QJsonObject{{"member", "tags"}, {"width", "wide"}},
                    QJsonObject{{"title", "pool"}, {"member", "tags"}, {"item", "pool"}}});
        tree.add(rowIn(tree, "a add"), "node");
        VERIFY_HAS(errorOf([&] { tree.add(rowIn(tree, "a add"), "node"); }).text(), "already");
        QCOMPARE(rowIn(tree, "a titles").choices, QStringList({"type", "tags", "pool"}));
        using enum forms::FormRow::Width;
        QCOMPARE(rowIn(tree, "a titles").widths, QList({Usual, Wide, Usual}));
        QCOMPARE(rowIn(tree, "a.node.tags").width, Wide);
        tree.setText(rowIn(tree, "a.node.tags"), "node, gpu,");
        tree.setText(rowIn(tree, "a.node.tags:pool"), "yes");
        QCOMPARE(rowIn(tree, "a.node.tags").text, "node, gpu, pool");
        QCOMPARE(compactJson(tree.values()), R"({"a":{"node":{"tags":["node","gpu","pool"]}}})");
    }

    void aLongListIsEditedAsText()
    {
        forms::InputTree tree = treeOf("list(number)", '[' + QByteArray("1,").repeated(5000) + "1]");
        QCOMPARE(rowIn(tree, "a").kind, Kind::Code);
        QCOMPARE(tree.rows().size(), 2);
    }

    void noRowShowsASecretOfTheDefault()
    {
        forms::InputTree tree = treeOf("map(object({ user = string, password = string }))",
                                       R"({"db": {"user": "u", "password": "hunter2"}})");
        QCOMPARE(rowIn(tree, "a.db.password").kind, Kind::Secret);
        tree.setText(rowIn(tree, "a.db.user"), "v");
        tree.apply(rowIn(tree, "a"), forms::Verb::AsCode);
        QVERIFY(rowIn(tree, "a").text.contains("user") && !rowIn(tree, "a").text.contains("hunter2"));
    }

    void anySequenceOfEditsLeavesRowsThatWork()
    {
        forms::InputTree tree = treeOf("map(object({ l = list(tuple([string, map(number)])), token = "
                                       "optional(string), o = optional(object({ b = "
                                       "bool, x = any })) }))");
        QRandomGenerator random(3);
        qsizetype most = 0;
        for (int round = 0; round < 700; ++round) {
            const QList<forms::FormRow> rows = tree.rows();
            const forms::FormRow& row = rows[random.bounded(rows.size())];
            most = std::max(most, rows.size());
            if (row.kind == Kind::Add) {
                tree.add(row, QString::number(round));
            } else if (!row.verbs.isEmpty() && row.depth > 0 && random.bounded(4) == 0) {
                tree.apply(row, row.verbs[random.bounded(row.verbs.size())]);
            } else if (row.kind == Kind::Group || row.kind == Kind::Section) {
                if (!row.open) {
                    tree.toggle(row);
                }
            } else if (row.kind == Kind::Text) {
                tree.setText(row, "7");
                QCOMPARE(plainJson(catalog::valueAt(tree.values(), row.path)), "7");
            }
        }
        QVERIFY(most > 30);
    }
};

SUITE(InputTreeTest, "input_tree")

} // namespace hpcdeck

#include "input_tree_test.moc"
