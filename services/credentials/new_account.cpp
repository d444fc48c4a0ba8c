#include "services/credentials/new_account.h"

#include "services/core/text.h"

namespace hpcdeck::credentials {
namespace {

constexpr qint64 firstUid = 2002;
constexpr qint64 lastUid = 59'999;

// /etc/hpc/former has "NAME UID KEY" for each user who was removed.
constexpr auto accountsScript = R"sh(
{ getent passwd "$user" || getent group "$user"; } >/dev/null && echo "@taken 1"
[ ! -e "/home/$user" ] || echo "@home $(stat -c %u "/home/$user")"
{ getent passwd; getent group; } | cut -d: -f3 | sed 's/^/@used /'
stat -c '@used %u' /home/* /home/.former/*
awk -v user="$user" -v key="$key" '{ print "@former", $2 }
  $1 == user && key != "" && $3 == key { print "@same", $2 }' /etc/hpc/former
)sh";

constexpr auto moveHomeScript = R"sh(
sudo -n install -d /home/.former && sudo -n chmod go= "/home/$user" && sudo -n mv -T "/home/$user" "$place"
)sh";

QString placeOfFormerHome(const NewAccount& account)
{
    return "/home/.former/" + account.user + '-' + QString::number(account.formerUid);
}

QMultiHash<QString, qint64> factsAbout(const PersonRequest& request, const deploy::Operation& operation)
{
    const QString variables =
        "user=" + shellQuote(request.user) + " key=" + shellQuote(request.publicKey.section(' ', 1, 1));
    const Output output = operation.runOnHead(variables.toUtf8() + accountsScript);
    QMultiHash<QString, qint64> facts;
    for (const QString& line : QString::fromUtf8(output.out).split('\n')) {
        facts.insert(line.section(' ', 0, 0), line.section(' ', 1).toLongLong());
    }
    return facts;
}

qint64 unusedUid(const QMultiHash<QString, qint64>& facts, const QJsonObject& users)
{
    QList<qint64> used = facts.values("@used") + facts.values("@former") << firstUid - 1;
    for (const QJsonValue other : users) {
        used << other["uid"].toInteger();
    }
    used.removeIf([](qint64 uid) { return uid > lastUid; });
    return *std::max_element(used.begin(), used.end()) + 1;
}

bool askWhetherSamePerson(const QString& user, Progress& progress)
{
    return progress.choose(
               {.kind = Question::Kind::Choice,
                .title = "Is this the " + user + " who was removed?",
                .detail = "/home/" + user + " still holds that user's files.",
                .choices = {{"e", "No, give an empty home"}, {"s", "Yes, give the same home"}}}) == "s";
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

NewAccount planAccount(const PersonRequest& request, const QJsonObject& users,
                       const deploy::Operation& operation)
{
    const QString& user = request.user;
    const QMultiHash<QString, qint64> facts = factsAbout(request, operation);
    if (facts.contains("@taken")) {
        throw Error::input("The head of " + request.cluster + " has an account or a group " + user +
                               " already.",
                           {}, "Choose another name.", "user");
    }
    if (!facts.contains("@home")) {
        if (request.reusesHome) {
            throw Error::input("There is no /home/" + user + " to reuse.", {}, "Leave --reuse-home out.");
        }
        return {user, unusedUid(facts, users)};
    }
    const qint64 formerUid = facts.value("@home");
    if (formerUid < firstUid || facts.values("@used").count(formerUid) > 1) {
        throw Error::input("/home/" + user + " exists, and is someone else's.", {},
                           "Choose another name, or move that folder away.", "user");
    }
    const bool isSamePerson = request.reusesHome || facts.contains("@same", formerUid) ||
                              askWhetherSamePerson(user, operation.progress);
    return {user, isSamePerson ? formerUid : unusedUid(facts, users), formerUid};
}

} // namespace hpcdeck::credentials
