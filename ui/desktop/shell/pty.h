#pragma once

#include "services/core/files.h"
#include "services/core/process.h"
#include <QSize>
#include <QSocketNotifier>

namespace hpcdeck::desktop {

// A program on a pseudo-terminal of its own. It gets a hang-up when this ends.
class Pty : public QObject {
    Q_OBJECT

public:
    // The size is in columns and rows.
    Pty(const QStringList& words, QSize size);

    void write(QByteArrayView bytes);
    void resize(QSize size) const;

Q_SIGNALS:
    void printed(const QByteArray& bytes);
    void ended();

private:
    void readMore();
    void writeMore();

    std::optional<Detached> m_program;
    Descriptor m_master;
    QSocketNotifier m_readable;
    QSocketNotifier m_writable;
    QByteArray m_unwritten;
};

} // namespace hpcdeck::desktop
