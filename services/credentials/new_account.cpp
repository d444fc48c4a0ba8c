#include "services/credentials/new_account.h"

#include "services/catalog/check.h"
#include "services/core/text.h"
#include "services/deploy/secret_inputs.h"

namespace hpcdeck::credentials {
namespace {

constexpr qint64 firstUid = 2002;
constexpr qint64 lastUid = 59'999;

// /etc/hpc/former has "NAME UID KEY" for each user who was removed.
constexpr auto accountsScript = R"sh(
{ getent passwd $users; getent group $users; } | sed 's/:.*//; s/^/@taken /'
{ getent passwd; getent group; } | cut -d: -f3 | sed 's/^/@used /'
stat -c '@home %u %n' /home/* /home/.former/*
sed 's/^/@former /' /etc/hpc/former
)sh";

constexpr auto moveHomeScript = R"sh(
sudo -n install -d /home/.former && sudo -n chmod go= "/home/$user" && sudo -n mv -T "/home/$user" "$place"
)sh";

QString placeOfFormerHome(const NewAccount& account)
{
    return "/home/.former/" + account.user + '-' + QString::number(account.formerUid);
}

// What the head has, and has had.
struct Taken {
    QStringList names;
    QList<qint64> uids;                // Once for each account, group and home that has it.
    QHash<QString, qint64> homes;      // Their owners, by path.
    QHash<QString, qint64> formerUids; // By "NAME KEY".
    qint64 highestUid = firstUid - 1;
};

Taken takenOnHead(const QList<PersonRequest>& requests, const QJsonObject& users,
                  const deploy::Operation& operation)
{
    QStringList names;
    std::ranges::transform(requests, std::back_inserter(names), &PersonRequest::user);
    const Output output =
        operation.runOnHead("users=" + shellQuote(names.join(' ')).toUtf8() + accountsScript);

    Taken taken;
    QList<qint64> spent;
    for (const QString& line : QString::fromUtf8(output.out).split('\n')) {
        const QStringList words = line.split(' ');
        if (words.first() == u"@taken") {
            taken.names << words.value(1);
        } else if (words.first() == u"@used") {
            taken.uids << words.value(1).toLongLong();
        } else if (words.first() == u"@home") {
            taken.uids << (taken.homes[line.section(' ', 2)] = words.value(1).toLongLong());
        } else if (words.first() == u"@former") {
            spent << (taken.formerUids[words.value(1) + ' ' + words.value(3)] = words.value(2).toLongLong());
        }
    }
    for (const QJsonValue other : users) {
        spent << other["uid"].toInteger();
    }
    for (const qint64 uid : spent + taken.uids) {
        taken.highestUid = uid > lastUid ? taken.highestUid : std::max(taken.highestUid, uid);
    }
    return taken;
}

bool askWhetherSamePerson(const QString& user, Progress& progress)
{
    return progress.choose(
               {.kind = Question::Kind::Choice,
                .title = "Is this the " + user + " who was removed?",
                .detail = "/home/" + user + " still holds that user's files.",
                .choices = {{"e", "No, give an empty home"}, {"s", "Yes, give the same home"}}}) == "s";
}

NewAccount planAccount(const PersonRequest& request, Taken& taken, Progress& progress)
{
    const QString& user = request.user;
    if (taken.names.contains(user)) {
        throw Error::input("The head of " + request.cluster + " has an account or a group " + user +
                               " already.",
                           {}, "Choose another name.", "user");
    }
    if (!taken.homes.contains("/home/" + user)) {
        if (request.reusesHome) {
            throw Error::input("There is no /home/" + user + " to reuse.", {}, "Leave --reuse-home out.");
        }
        return {user, ++taken.highestUid};
    }
    const qint64 formerUid = taken.homes["/home/" + user];
    if (formerUid < firstUid || taken.uids.count(formerUid) > 1) {
        throw Error::input("/home/" + user + " exists, and is someone else's.", {},
                           "Choose another name, or move that folder away.", "user");
    }
    const QString key = request.publicKey.section(' ', 1, 1);
    const bool hadThatKey = !key.isEmpty() && taken.formerUids.value(user + ' ' + key) == formerUid;
    const bool isSamePerson = request.reusesHome || hadThatKey || askWhetherSamePerson(user, progress);
    return {user, isSamePerson ? formerUid : ++taken.highestUid, formerUid};
}

void requireFreeEntries(const QList<PersonRequest>& requests, const deploy::Operation& operation)
{
    QStringList paths;
    for (const PersonRequest& request : requests) {
        if (!request.publicKey.isEmpty()) {
            continue;
        }
        const QString& path = paths.emplace_back(operation.cluster.entryOf(request.user));
        if (const std::optional<vault::VaultEntry> entry = operation.vault().metadata(path);
            entry && !entry->denied) {
            request
                .blame(Error::input("The Vault path " + path + " is taken.", {},
                                    "Choose another name, or remove that entry.", "user"))
                .raise();
        }
    }
    if (!paths.isEmpty()) {
        operation.vault().requireWritable(paths);
    }
}

// The module's rules do not say whom they refuse, so halving finds that.
void requireValidNewcomers(const QList<PersonRequest>& requests, const QJsonObject& before,
                           const QJsonObject& users, const deploy::Operation& operation)
{
    bool isPlain = false;
    QJsonObject values = operation.folder().values(&isPlain);
    // What a script computes is judged by the plan.
    if (!isPlain) {
        return;
    }
    const auto refusalOfFirst = [&](qsizetype count) -> std::optional<Error> {
        QJsonObject some = before;
        for (const PersonRequest& request : requests.first(count)) {
            some[request.user] = users[request.user];
        }
        values["users"] = some;
        try {
            catalog::requireValidValues(operation.folder().module(), values, operation.progress,
                                        deploy::readingSecretsFrom(operation.vault()));
            return std::nullopt;
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::Input) {
                throw;
            }
            return error;
        }
    };
    qsizetype taken = 0;
    qsizetype refused = requests.size();
    std::optional<Error> refusal = refusalOfFirst(refused);
    while (refusal && refused - taken > 1) {
        const qsizetype middle = (taken + refused) / 2;
        const std::optional<Error> earlier = refusalOfFirst(middle);
        (earlier ? refused : taken) = middle;
        refusal = earlier ? earlier : refusal;
    }
    if (refusal) {
        requests[refused - 1].blame(*refusal).raise();
    }
}

} // namespace

QString NewAccount::noteOnHome() const
{
    if (formerUid == 0) {
        return "They get an empty home.";
    }
    if (formerUid == uid) {
        return "They get /home/" + user + " back, with its files.";
    }
    return "They get an empty home. That of the former " + user + " moves to " + placeOfFormerHome(*this) +
           ". If this is the same person, stop here and add --reuse-home.";
}

void NewAccount::moveFormerHome(const deploy::Operation& operation) const
{
    if (formerUid == 0 || formerUid == uid) {
        return;
    }
    const QString variables = "user=" + shellQuote(user) + " place=" + shellQuote(placeOfFormerHome(*this));
    if (const Output output = operation.runOnHead(variables.toUtf8() + moveHomeScript); !output.ok()) {
        throw Error("The home of the former " + user + " cannot be moved.", output.complaint(),
                    "Move /home/" + user + " away on the head, or choose another name.");
    }
}

QList<NewAccount> planAccounts(const QList<PersonRequest>& requests, QJsonObject& users,
                               const deploy::Operation& operation)
{
    Taken taken = takenOnHead(requests, users, operation);
    const QJsonObject before = users;
    QList<NewAccount> accounts;
    for (const PersonRequest& request : requests) {
        try {
            if (users.contains(request.user)) {
                throw Error::input(
                    request.cluster + " has a user " + request.user + " already.", {},
                    "Choose another name. `hpcdeck user renew` gives them a new key or password.", "user");
            }
            accounts << planAccount(request, taken, operation.progress);
        } catch (const Error& error) {
            (error.kind() == Error::Kind::Input ? request.blame(error) : error).raise();
        }
        users[request.user] =
            QJsonObject{{"uid", accounts.last().uid}, {"public_key", orNull(request.publicKey)}};
    }
    requireValidNewcomers(requests, before, users, operation);
    requireFreeEntries(requests, operation);
    return accounts;
}

} // namespace hpcdeck::credentials
