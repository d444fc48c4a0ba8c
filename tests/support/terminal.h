#pragma once

#include "services/core/files.h"
#include "tests/support/servers.h"
#include <unistd.h>

namespace hpcdeck {

// hpcdeck on a real pseudo-terminal.
class Terminal {
public:
    explicit Terminal(const QStringList& arguments, const QStringList& environment = {"LC_ALL=C.UTF-8"});

    // Any other program.
    explicit Terminal(const Command& command);
    // Types the keys, and returns the milliseconds until the first answer.
    double timeAnswerTo(const QByteArray& keys);
    void type(const QByteArray& keys) const;
    void resize(unsigned short rows, unsigned short columns) const;
    // These wait.
    bool shows(const QByteArray& text);
    std::optional<int> exitCode();

    // For the terminal console, which paints whole lines.
    QString screen();
    // Types the keys, and waits until the screen has the text. Throws with the screen if it never does.
    void press(const QByteArray& keys, const QString& expected, int seconds = 60);
    // The same for a click on the first place that shows `target`.
    void click(const QString& target, const QString& expected, Qt::MouseButton button = Qt::LeftButton);
    // All that it has ever sent.
    const QByteArray& output();
    void signal(int number) { m_program.value().signalAll(number); }
    int processId() const { return tcgetpgrp(m_master.get()); }
    // It echoes, and reads by lines.
    bool isCooked() const;

private:
    Descriptor m_master;
    Descriptor m_slave;
    std::optional<Server> m_program;
    QByteArray m_screen;
};

} // namespace hpcdeck
