#include "services/core/files.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/thread_watch.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/table_page.h"

#include <ftxui/screen/screen.hpp>

namespace hpcdeck {

class TerminalScreenTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QString namesOf(const QByteArrayList& pieces)
    {
        terminal::KeyReader reader;
        QStringList names;
        for (const QByteArray& piece : pieces) {
            for (const terminal::Key& key : piece.isEmpty() ? reader.flush() : reader.read(piece)) {
                names << (key.name == "paste" ? "paste:" + key.text : key.name);
            }
        }
        return names.join(' ');
    }
    static QString drawn(terminal::Deck& deck, QSize size = {80, 24})
    {
        ftxui::Screen screen(size.width(), size.height());
        ftxui::Render(screen, deck.draw(size));
        return QString::fromStdString(screen.ToString()).remove(QRegularExpression(R"(\x1b\[[\d;]*m|\r)"));
    }
    static void press(terminal::Deck& deck, const QByteArray& bytes)
    {
        terminal::KeyReader reader;
        for (const terminal::Key& key : reader.read(bytes)) {
            deck.take(key);
        }
    }

private Q_SLOTS:
    void keysAreReadInAnyPieces()
    {
        QCOMPARE(namesOf({"j\x1b[A\x1bOB\r\x03 \x7f\x1b[5~\x1b[1;5C"}),
                 "j up down enter ctrl-c space backspace pgup right");
        QCOMPARE(namesOf({"\x1b", "[", "B\xc3", "\xa9"}), "down é");
        QCOMPARE(namesOf({"\x1b", "", "q\x1b\x1b", ""}), "esc q esc esc");
        QCOMPARE(namesOf({"\x1b[200~q\r", ":destroy\x1b[201~y"}), "paste:q\n:destroy y");
    }

    void theMouseIsReadInAnyPieces()
    {
        QCOMPARE(namesOf({"\x1b[<0;3", ";4M\x1b[<0;3;4m\x1b[<18;1;1M\x1b[<65;1;1M\x1b[<0;1M"}),
                 "click right-click down");
        QCOMPARE(terminal::KeyReader().read("\x1b[<0;300;24M").value(0).at, QPoint(299, 23));
    }

    void anEndlessPasteOrSequenceIsBounded()
    {
        QCOMPARE(namesOf({"\x1b[20", "0~a\x1b[2", "", "01", "~\xf0\x9f", "\x98\x80\xff\xc3q"}),
                 "paste:a 😀 q");

        terminal::KeyReader reader;
        reader.read("\x1b[" + QByteArray(10'000, '1'));
        QCOMPARE(reader.bytesHeld(), 0);
        reader.read("\x1b[200~");
        for (int piece = 0; piece < 2000; ++piece) {
            QVERIFY(reader.read(QByteArray(1 << 14, 'q')).isEmpty());
        }
        QVERIFY(reader.bytesHeld() < terminal::KeyReader::longestPaste + 10);
        const QList<terminal::Key> keys = reader.read("\x1b[201~j");
        QCOMPARE(keys.size(), 2);
        QCOMPARE(keys[0].name, "long-paste");
        QCOMPARE(keys[0].text, "");
        QCOMPARE(keys[1].name, "j");
    }

    void aLineIsEditedByCharacters()
    {
        terminal::LineEditor editor("one twö😀");
        for (const char* name : {"backspace", "left", "delete", "home", "right", "ctrl-k"}) {
            editor.take({name});
        }
        QCOMPARE(editor.text(), "o");
        editor.take({"paste", " two\n three"});
        editor.take({"ctrl-w"});
        QCOMPARE(editor.text(), "o two ");
    }

    void textIsCutByCellsAndStaysText()
    {
        QCOMPARE(terminal::paint::fitted("計算ノード", 6), "計算… ");
        QCOMPARE(terminal::paint::fitted("ab", 4), "ab  ");
        QVERIFY(!terminal::paint::fitted("a\x1b]0;x\a", 30).contains('\x1b'));
        QCOMPARE(terminal::paint::wrapped("aaa bbb ccc\n" + QString(20, 'd'), 8).size(), 5U);
    }

    void aRuleFillsItsWidth()
    {
        ftxui::Screen screen(20, 1);
        ftxui::Render(screen, terminal::paint::rule("Nodes", "3", 20));
        terminal::paint::makeAscii(screen);
        QCOMPARE(QString::fromStdString(screen.ToString()).remove(QRegularExpression(R"(\x1b\[[\d;]*m)")),
                 "- Nodes -------- 3 -");
    }

    void aKeyForOneQuestionDoesNotAnswerTheNext()
    {
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        const auto work = [](Progress& progress) {
            progress.require({.title = "Change lab?"});
            progress.require({.title = "Kill 1 job?"});
            return tasks::Task::Result{"Killed."};
        };
        tasks::Task* task = fleet.tasks().add({.subject = ":test", .work = work});
        deck.follow(task);
        QVERIFY(eventually([&] { return task->isAsking(); }));
        press(deck, "y");
        QVERIFY2(task->isAsking(), "It was answered before it was drawn.");
        QVERIFY(eventually([&] { return drawn(deck).contains("Change? [y/n]"); }));

        // The key is held for longer than a question waits.
        const QDeadlineTimer held(1500);
        QVERIFY(eventually([&] {
            press(deck, "y");
            drawn(deck);
            return task->isFinished() || held.hasExpired();
        }));
        QVERIFY(eventually([&] { return drawn(deck).contains("Kill? [y/n]"); }));
        press(deck, "y");
        QVERIFY(eventually([&] { return task->state() == tasks::Task::State::Done; }));
    }

    void anExportAsksBeforeItReplacesAFile()
    {
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        auto* page = new terminal::TablePage(deck, {}, "Rows", "row");
        page->rows().setTable(tableCalled("nodes", snapshotOf(nodeText("n42"))));
        deck.push(page);
        QVERIFY(eventually([&] { return page->rows().isSettled(); }));
        const QString notes = m_box.write("notes.csv", "mine");
        const auto exportAndAnswer = [&](const QByteArray& answer, const QString& outcome) {
            press(deck, "w\x15" + notes.toUtf8() + '\r');
            waitUntil("it asks", [&] { return drawn(deck).contains("Replace it?"); });
            press(deck, answer);
            waitUntil(outcome, [&] { return drawn(deck).contains(outcome); });
        };
        exportAndAnswer("\r", "Nothing was written");
        QCOMPARE(readFile(notes), "mine");
        exportAndAnswer("y\r", "Exported 1 row");
        VERIFY_HAS(readFile(notes), "n42");
    }

    void onlyTheRowsInSightAreAskedFor()
    {
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        QSet<int> asked;
        QList<int> numbers(10'000);
        std::iota(numbers.begin(), numbers.end(), 0);
        const auto cell = [&](int number) {
            asked << number;
            return tables::Cell{QString("row%1\x1b[2J").arg(number)};
        };
        auto* page = new terminal::TablePage(deck, {}, "Rows", "row");
        page->rows().setTable(tables::makeTable<int>(
            numbers, {[](int number) { return QString::number(number); }, {{"Row", cell}}}));
        deck.push(page);
        QVERIFY(eventually([&] { return page->rows().isSettled(); }));
        asked.clear();
        press(deck, "Gk");
        const QString screen = drawn(deck);
        QVERIFY2(screen.contains("row9998") && !screen.contains('\x1b'), qPrintable(screen));
        QVERIFY(asked.size() < 24);
        QCOMPARE(page->current(), "9998");
    }

    void theCursorFollowsItsRowThroughAFilter()
    {
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        auto* page = new terminal::TablePage(deck, {}, "Nodes", "node");
        page->rows().setTable(tableCalled(
            "nodes", snapshotOf(nodeText("cpu1") + nodeText("gpu-a100-1") + nodeText("gpu-a100-2"))));
        deck.push(page);
        QVERIFY(eventually([&] { return page->rows().isSettled(); }));
        press(deck, "j/A10\r");
        QVERIFY(eventually([&] { return drawn(deck).contains("2 of 3 nodes"); }));
        QCOMPARE(page->current(), "gpu-a100-1");
        deck.take({"esc"});
        QVERIFY(eventually([&] { return drawn(deck).contains("cpu1"); }));
    }

    void aClustersPagesGoWithItWhateverIsOpen()
    {
        m_box.services().store.add({.name = "gone", .provider = "attached"});
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        QVERIFY(eventually([&] { return drawn(deck).contains("Overview"); }));
        press(deck, "6/a");
        m_box.services().store.remove("gone");
        QVERIFY(eventually([&] { return drawn(deck).contains("three ways"); }));
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        press(deck, "?");
        VERIFY_HAS(drawn(deck), "Keys of this page");
    }

    void everyPageFitsEverySizeAndWaitsForNothing()
    {
        const ThreadWatch watch;
        fleet::Fleet fleet(m_box.services());
        terminal::Deck deck(fleet);
        for (const auto& [keys, expected] :
             QList<std::pair<QByteArray, QString>>{{"", "three ways"},
                                                   {"?", "Keys of this page"},
                                                   {":attach\r", "Host"},
                                                   {"\r", "Adopt a folder"},
                                                   {":pref\r", "Vault address"},
                                                   {":journal\r", "Nothing has been done"},
                                                   {":new local\r", "Compute nodes"},
                                                   {":nods\r", "Nothing matches \"nods\""}}) {
            press(deck, keys);
            QVERIFY2(eventually([&, wanted = expected] { return drawn(deck).contains(wanted); }),
                     qPrintable(drawn(deck)));
            for (const QSize size : {QSize(1, 1), QSize(40, 12), QSize(80, 24), QSize(300, 90)}) {
                const QStringList lines = drawn(deck, size).split('\n');
                QCOMPARE(lines.size(), size.height());
                QVERIFY(size.width() < 40 || lines.mid(lines.size() - 3).join(' ').contains("q quit"));
            }
        }
        QVERIFY(watch.callsElsewhere() > 0);
        QCOMPARE(watch.callsOnUiThread(), QStringList());
    }
};

SUITE(TerminalScreenTest, "terminal_screen")

} // namespace hpcdeck

#include "terminal_screen_test.moc"
