#include "services/monitor/audit.h"

#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/credentials/people.h"
#include "services/deploy/access.h"
#include "services/monitor/node_checks.h"
#include "services/slurm/health.h"
#include "services/ssh/host_keys.h"

namespace hpcdeck::monitor {
namespace {

// It runs as root. What an account owns is read as that account, so that no link can aim root at another
// file, and no pipe can hold it. /home is the same everywhere, so only the head looks there.
constexpr auto auditScript = R"sh(
cd /
PATH=$PATH:/usr/sbin:/sbin
settings=$(sshd -T | awk '{ $1 = tolower($1); print }') # Newer releases write AllowUsers.
key_files=$(echo "$settings" | sed -n 's/^authorizedkeysfile //p')
echo "$settings" | awk '
  $1 == "allowusers" { print "@allowed", $2; restricted = 1 }
  $1 ~ /^(trustedusercakeys|authorizedkeyscommand)$/ && $2 != "none" { print "@sshd", $0 }
  $1 ~ /^(permitrootlogin|passwordauthentication|kbdinteractiveauthentication|permitemptypasswords)$/ {
    if ($2 != "no") print "@sshd", $0
  }
  END { if (!restricted) print "@sshd allowusers is not set" }'
getent passwd | while IFS=: read -r name _ uid gid _ home shell; do
  for file in $key_files .ssh/authorized_keys2; do
    file=$(echo "$file" | sed "s|%u|$name|g; s|^%h/||")
    case $file in /*) ;; *) file=$home/$file ;; esac
    case $is_head$file in false/home/*) continue ;; esac
    [ -f "$file" ] || continue
    timeout 5 setpriv --reuid "$uid" --regid "$gid" --clear-groups \
      ssh-keygen -l -f "$file" 2>/dev/null </dev/null |
      head -n 50 | while read -r _ fingerprint comment; do echo "@key $name $fingerprint $file $comment"; done
  done
  hash=$(getent shadow "$name" | cut -d: -f2)
  case $hash in
    '!'* | '*'*) case $shell in */nologin | */false | */sync) [ "$uid" = 0 ] || continue ;; esac ;;
    *) digest=$(printf %s "$hash" | sha256sum | cut -d' ' -f1)
       if [ ! -d /etc/hpc/passwords ]; then echo "@password $name unknown"
       elif [ "$digest" != "$(cat "/etc/hpc/passwords/$name" 2>/dev/null)" ]; then
         echo "@password $name changed"
       fi ;;
  esac
  echo "@account $name $uid"
  [ "$uid" = 0 ] || sudo -l -U "$name" 2>/dev/null </dev/null |
    sed -n "/may run the following/,\$s/^ \+/@sudo $name /p" | head -n 1
done
for file in /var/lib/hpc-logins/*; do
  [ ! -e "$file" ] || echo "@login ${file##*/} $(stat -c %Y "$file") $(head -c 100 "$file")"
done
echo @end
)sh";

// "@key ada SHA256:… /home/ada/.ssh/authorized_keys laptop (ED25519)"
struct Fact {
    QString kind;
    QString name;
    QString rest;
};

QList<Fact> factsIn(const QByteArray& answer)
{
    QList<Fact> facts;
    for (const QString& line : QString::fromUtf8(answer).split('\n')) {
        facts << Fact{line.section(' ', 0, 0), line.section(' ', 1, 1), line.section(' ', 2).left(300)};
    }
    return facts;
}

Finding strangersKey(const Fact& fact, const ExpectedAccess& expected, const QString& cluster)
{
    const QString file = fact.rest.section(' ', 1, 1);
    // Users may add keys of their own, which then outlive each renewal of their password.
    const bool mayBeTheirs = expected.users.contains(fact.name) && file.startsWith("/home/");
    return {mayBeTheirs ? Severity::Warning : Severity::Critical,
            {},
            "a key that hpcdeck did not set opens " + fact.name + ": " + fact.rest.section(' ', 0, 0),
            mayBeTheirs ? "Ask " + fact.name + " whether it is theirs. If not, remove it from that file."
                        : "Remove it from that file, then run `hpcdeck rotate " + cluster + " --what all`.",
            "It is in " + file + ", as " + fact.rest.section(' ', 2) + '.',
            "unknown-key"};
}

Finding passwordFinding(const Fact& fact, const ExpectedAccess& expected, const QString& cluster)
{
    if (fact.rest == "unknown") {
        return {Severity::Info,
                {},
                "the password of " + fact.name + " cannot be compared",
                "`hpcdeck upgrade " + cluster + "` makes that possible.",
                {},
                "password-unchecked"};
    }
    QString advice = "`sudo passwd --lock " + shellQuote(fact.name) + "` there takes it away.";
    if (fact.name == expected.users.first()) {
        advice = "`hpcdeck rotate " + cluster + "` sets the one in Vault again.";
    } else if (expected.users.contains(fact.name)) {
        advice = "`hpcdeck user renew " + cluster + ' ' + fact.name + "` sets their login again.";
    }
    return {Severity::Warning, {}, "the password of " + fact.name + " was set by hand", advice, {},
            "password-changed"};
}

std::optional<Finding> findingOfFact(const Fact& fact, const ExpectedAccess& expected, const QString& cluster)
{
    const bool isOurs =
        fact.name == expected.admin || fact.name == "root" || expected.users.contains(fact.name);
    if (fact.kind == "@account" && !isOurs) {
        return Finding{fact.rest == "0" ? Severity::Critical : Severity::Warning,
                       {},
                       "the account " + fact.name + " is not one of hpcdeck's",
                       "Remove it with `sudo userdel`. `hpcdeck user add` makes one that every node knows.",
                       "Its uid is " + fact.rest + '.',
                       "unknown-account"};
    }
    if (fact.kind == "@key" && !expected.keys.contains(fact.name, fact.rest.section(' ', 0, 0))) {
        return strangersKey(fact, expected, cluster);
    }
    if (fact.kind == "@sudo" && fact.name != expected.admin) {
        return Finding{Severity::Critical,
                       {},
                       fact.name + " may use sudo",
                       "Take that out of /etc/sudoers or /etc/sudoers.d, or take them out of the group sudo.",
                       fact.rest,
                       "sudo"};
    }
    if (fact.kind == "@password") {
        return passwordFinding(fact, expected, cluster);
    }
    if (fact.kind == "@sshd" || (fact.kind == "@allowed" && !expected.mayLogIn.contains(fact.name))) {
        const QString setting =
            fact.kind == "@sshd" ? fact.name + ' ' + fact.rest : "allowusers " + fact.name;
        return Finding{Severity::Warning,
                       {},
                       "sshd lets in more than hpcdeck set: " + setting,
                       "Look for that setting under /etc/ssh.",
                       {},
                       "sshd"};
    }
    return std::nullopt;
}

QList<Finding> missingAccounts(const QList<Fact>& facts, const ExpectedAccess& expected,
                               const QString& cluster)
{
    QStringList missing = expected.users;
    for (const Fact& fact : facts) {
        if (fact.kind == "@account") {
            missing.removeAll(fact.name);
        }
    }
    QList<Finding> findings;
    for (const QString& name : std::as_const(missing)) {
        findings << Finding{Severity::Warning,
                            {},
                            name + " has no account with a shell, so their jobs may fail",
                            "`hpcdeck recover " + cluster + "` makes it on a node that was down.",
                            {},
                            "missing-account"};
    }
    return findings;
}

ExpectedAccess expectedOn(bool isHead, const Cluster& cluster, const QString& admin, const QString& adminKey)
{
    ExpectedAccess expected{admin, {cluster.access.user}, {admin}, {{admin, adminKey}, {"root", adminKey}}};
    for (const credentials::Person& person : credentials::peopleOf(cluster)) {
        expected.users << person.name;
        if (isHead && !person.suspended) {
            expected.mayLogIn << person.name;
        }
        if (isHead && !person.publicKey.isEmpty()) {
            expected.keys.insert(person.name, ssh::fingerprintOf(person.publicKey.section(' ', 0, 1)));
        }
    }
    if (isHead) {
        expected.mayLogIn << cluster.access.user;
    }
    return expected;
}

QList<Finding> lastLogins(const QByteArray& answer, const ExpectedAccess& expected)
{
    QHash<QString, QString> logins;
    for (const Fact& fact : factsIn(answer)) {
        if (fact.kind == "@login") {
            const QDateTime time = QDateTime::fromSecsSinceEpoch(fact.rest.section(' ', 0, 0).toUInt());
            logins[fact.name] =
                "last logged in " + relativeTime(time) + ", from " + fact.rest.section(' ', 1);
        }
    }
    // The admin's last login is this one, where logins are noted at all.
    if (logins.isEmpty()) {
        return {};
    }
    QList<Finding> findings{{Severity::Info,
                             expected.admin,
                             expected.admin + " is the admin, and can get in. hpcdeck itself logs in as them",
                             {},
                             {},
                             "last-login"}};
    for (const QString& name : expected.users) {
        const QString standing =
            expected.mayLogIn.contains(name) ? " can get in, and " : " is suspended, and ";
        findings << Finding{
            Severity::Info, name, name + standing + logins.value(name, "has not been seen to log in"), {}, {},
            "last-login"};
    }
    return findings;
}

} // namespace

QList<Finding> readAudit(const QByteArray& answer, const ExpectedAccess& expected, const QString& cluster)
{
    if (!answer.endsWith("@end\n")) {
        return {{Severity::Critical,
                 {},
                 "the audit did not run to its end",
                 "Check that the admin may use sudo there.",
                 {},
                 "unaudited"}};
    }
    const QList<Fact> facts = factsIn(answer);
    QList<Finding> findings = missingAccounts(facts, expected, cluster);
    for (const Fact& fact : facts) {
        if (const std::optional<Finding> finding = findingOfFact(fact, expected, cluster)) {
            findings << *finding;
        }
    }
    return findings;
}

QList<Finding> audit(const Cluster& cluster, Services& services, Progress& progress)
{
    if (store::Journal::isBusy(cluster.name)) {
        throw Error("An operation is under way on " + cluster.name + '.',
                    "Its changes may not have reached all nodes yet.", "Audit it once that has ended.");
    }
    cluster::ThroughHead through(cluster, services, progress);
    const QString head = cluster::nameOfHead(cluster);
    const QStringList asleep = through.sleepingNodes();
    QStringList nodes = QStringList(head) + cluster.deployment.spec.computeNodes();
    nodes.removeIf([&](const QString& node) { return asleep.contains(node); });
    progress.step("Looking at the accounts of " + counted(nodes.size(), "node"));
    const QString adminKey = ssh::fingerprintOfPrivateKey(*through.head().privateKey);
    QList<Finding> logins;
    const QList<QList<Finding>> ofEach = through.map(nodes, [&](const QString& node) -> QList<Finding> {
        const ExpectedAccess expected = expectedOn(node == head, cluster, through.head().user, adminKey);
        const QString script = QString("is_head=") + (node == head ? "true" : "false") + auditScript;
        try {
            const QByteArray answer = through.run(node, "sudo -n sh -c " + shellQuote(script).toUtf8()).out;
            if (node == head) {
                logins = lastLogins(answer, expected);
            }
            return readAudit(answer, expected, cluster.name);
        } catch (const Error& error) {
            return {noLoginFromHead(error)};
        }
    });
    QList<Finding> findings = groupedByNodes(nodes, ofEach) + logins;
    if (!asleep.isEmpty()) {
        findings << slurm::aboutNodes(
            {.message = "off, and not looked at",
             .advice = "They fetch their keys and users as they boot. Power them up to audit them.",
             .kind = "off"},
            asleep);
    }
    for (Finding& finding : findings) {
        finding.cluster = cluster.name;
        // The head is no node of Slurm's, and nothing in its tables would help.
        finding.nodes.clear();
    }
    return findings;
}

QString verdictOfAudit(const QList<Finding>& findings)
{
    const qsizetype problems =
        std::count_if(findings.begin(), findings.end(), std::mem_fn(&Finding::isProblem));
    const bool hasSkipped = std::ranges::find(findings, "off", &Finding::kind) != findings.end();
    return problems == 0
               ? QString("Accounts, keys, sudo rights and passwords are as they were set, on every node") +
                     (hasSkipped ? " that is on." : ".")
               : "The audit has found " + counted(problems, "problem") + '.';
}

} // namespace hpcdeck::monitor
