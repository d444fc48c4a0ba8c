#include "services/ssh/agent.h"

#include <QFile>
#include <QScopeGuard>
#include <QtEndian>

#include <sys/socket.h>
#include <sys/un.h>
#include <thread>

// libssh offers all of an agent's keys or none. So it talks to a stand-in, which lists the keys that we
// choose and passes each request for a signature on. It lists one at a time, as libssh would go on to the
// next after the server has hung up, and wait for ever.
namespace hpcdeck::ssh {
namespace {

enum AgentMessage : char { RequestIdentities = 11, IdentitiesAnswer = 12, SignRequest = 13 };
constexpr quint32 largestAgentMessage = 256 << 10;
// Long enough to touch a hardware key or confirm in a dialog.
constexpr int agentSeconds = 120;

QByteArray wireNumber(qsizetype number)
{
    QByteArray bytes(4, 0);
    qToBigEndian(static_cast<quint32>(number), bytes.data());
    return bytes;
}

QByteArray wireString(const QByteArray& bytes)
{
    return wireNumber(bytes.size()) + bytes;
}

QByteArray takeWireString(QByteArray& message)
{
    const qsizetype size = message.size() < 4 ? 0 : qFromBigEndian<quint32>(message.constData());
    QByteArray bytes = message.mid(4, size);
    message.remove(0, 4 + size);
    return bytes;
}

// Empty once the other end has gone.
QByteArray receiveMessage(int socket)
{
    quint32_be size{};
    if (recv(socket, &size, 4, MSG_WAITALL) != 4 || size > largestAgentMessage) {
        return {};
    }
    QByteArray message(static_cast<qsizetype>(size), 0);
    return recv(socket, message.data(), size, MSG_WAITALL) == message.size() ? message : QByteArray();
}

bool sendMessage(int socket, const QByteArray& message)
{
    const QByteArray framed = wireString(message);
    return !message.isEmpty() && send(socket, framed.constData(), static_cast<size_t>(framed.size()),
                                      MSG_NOSIGNAL) == framed.size();
}

Descriptor connectToAgent(const QString& path)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    qstrncpy(address.sun_path, QFile::encodeName(path).constData(), sizeof address.sun_path);
    Descriptor agent(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval patience{agentSeconds, 0};
    setsockopt(agent.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (::connect(agent.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
        return Descriptor();
    }
    return agent;
}

// In OpenSSH's format it is in clear, after the names of the cipher and of the KDF, its options, and a count.
QByteArray publicBlobOfPrivateKey(const QByteArray& text)
{
    constexpr QByteArrayView magic = "openssh-key-v1";
    QByteArray bytes = QByteArray::fromBase64(text.mid(text.indexOf('\n')));
    if (!bytes.startsWith(magic)) {
        return {};
    }
    bytes.remove(0, magic.size() + 1);
    for (int field = 0; field < 3; ++field) {
        takeWireString(bytes);
    }
    return takeWireString(bytes.remove(0, 4));
}

// The wire form of the public key or certificate in a file; empty where it has neither.
QByteArray publicBlobIn(const QString& path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly)) {
        return {};
    }
    const QByteArray text = file.read(largestAgentMessage);
    return text.startsWith('-') ? publicBlobOfPrivateKey(text)
                                : QByteArray::fromBase64(text.simplified().split(' ').value(1));
}

// A certificate holds the fields of its key, which follow the key's type.
bool certifies(const QByteArray& certificate, QByteArray key)
{
    takeWireString(key);
    return !key.isEmpty() && certificate.contains(key);
}

// What to offer, in order, each with the agent's key that signs for it.
QList<std::pair<QByteArray, QByteArray>> chooseIdentities(const Endpoint& endpoint, int agent)
{
    QList<QByteArray> named;
    for (const QString& file : endpoint.identityFiles) {
        named << publicBlobIn(file) << publicBlobIn(file + ".pub");
    }
    sendMessage(agent, QByteArray(1, RequestIdentities));
    QList<std::pair<QByteArray, QByteArray>> first;
    QList<std::pair<QByteArray, QByteArray>> rest;
    for (QByteArray answer = receiveMessage(agent).mid(5); !answer.isEmpty(); takeWireString(answer)) {
        const QByteArray key = takeWireString(answer);
        const bool isNamed = std::any_of(named.begin(), named.end(),
                                         [&](const QByteArray& other) { return certifies(key, other); });
        for (const QString& file : certificateFilesOf(endpoint)) {
            if (certifies(publicBlobIn(file), key)) {
                first.emplace_back(publicBlobIn(file), key);
            }
        }
        if (isNamed || !endpoint.identitiesOnly) {
            auto& list = isNamed ? first : rest;
            list.emplace_back(key, key);
        }
    }
    return first + rest;
}

void standInForAgent(int client, int agent, const QList<std::pair<QByteArray, QByteArray>>& identities)
{
    qsizetype listed = 0;
    for (QByteArray request; !(request = receiveMessage(client)).isEmpty();) {
        QByteArray answer;
        if (request.front() == RequestIdentities) {
            const QByteArray next = identities.value(listed++).first;
            answer = char(IdentitiesAnswer) + wireNumber(1) + wireString(next) + wireString("");
        } else if (request.front() == SignRequest) {
            const QByteArray offered = takeWireString(request.remove(0, 1));
            const auto chosen = std::find_if(identities.begin(), identities.end(),
                                             [&](const auto& pair) { return pair.first == offered; });
            const QByteArray key = chosen == identities.end() ? offered : chosen->second;
            sendMessage(agent, char(SignRequest) + wireString(key) + request);
            answer = receiveMessage(agent);
        }
        if (!sendMessage(client, answer)) {
            break;
        }
    }
    shutdown(client, SHUT_RDWR);
}

} // namespace

QStringList certificateFilesOf(const Endpoint& endpoint)
{
    QStringList files = endpoint.certificateFiles;
    for (const QString& identity : endpoint.identityFiles) {
        files << identity + "-cert.pub";
    }
    files.removeIf([](const QString& file) { return !QFile::exists(file); });
    return files;
}

int logInWithAgent(const Link& link, const Progress& progress)
{
    const Descriptor agent = connectToAgent(link.endpoint().agent);
    const auto identities =
        agent ? chooseIdentities(link.endpoint(), agent.get()) : QList<std::pair<QByteArray, QByteArray>>();
    if (identities.isEmpty()) {
        return SSH_AUTH_DENIED;
    }
    auto ends = socketPair();
    const std::jthread standIn(standInForAgent, ends.first.get(), agent.get(), identities);
    const auto dismiss = qScopeGuard([&] {
        shutdown(ends.first.get(), SHUT_RDWR);
        shutdown(agent.get(), SHUT_RDWR);
    });
    ssh_set_agent_socket(link.session(), ends.second.release());
    int result = SSH_AUTH_DENIED;
    for (qsizetype turn = 0; turn < identities.size() && result == SSH_AUTH_DENIED; ++turn) {
        result = link.awaitLogin(progress, agentSeconds,
                                 [&] { return ssh_userauth_agent(link.session(), nullptr); });
    }
    return result;
}

} // namespace hpcdeck::ssh
