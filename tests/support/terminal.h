#pragma once

#include "services/core/files.h"
#include "tests/support/servers.h"

namespace hpcdeck {

// hpcdeck on a real pseudo-terminal.
class Terminal {
public:
    explicit Terminal(const QStringList& arguments);

    void type(const QByteArray& keys) const;
    void resize(unsigned short rows, unsigned short columns) const;
    // These wait.
    bool shows(const QByteArray& text);
    std::optional<int> exitCode();

private:
    Descriptor m_master;
    Descriptor m_slave;
    std::optional<Server> m_program;
    QByteArray m_screen;
};

} // namespace hpcdeck
