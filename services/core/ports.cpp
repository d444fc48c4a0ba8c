#include "services/core/ports.h"

#include "services/core/error.h"

#include <QRandomGenerator>
#include <QTcpServer>

namespace hpcdeck {

int freeLoopbackPort(const QList<int>& reserved)
{
    for (int attempt = 0; attempt < 200; ++attempt) {
        const int port = QRandomGenerator::global()->bounded(20000, 30000);
        if (!reserved.contains(port) && isLoopbackPortFree(port)) {
            return port;
        }
    }
    throw Error("No loopback port is free.", "None between 20000 and 29999 could be opened.",
                "Check that the loopback interface is up.");
}

bool isLoopbackPortFree(int port)
{
    return QTcpServer().listen(QHostAddress::LocalHost, static_cast<quint16>(port));
}

} // namespace hpcdeck
