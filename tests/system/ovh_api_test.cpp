#include "services/cloud/accounts.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhApiTest : public QObject {
    Q_OBJECT

    static constexpr auto uuid = "11111111-2222-3333-4444-555555555555";

    Sandbox m_box;
    std::optional<OvhStandIn> m_cloud;

    OvhStandIn& cloud() { return m_cloud.value(); }

    // Each problem that `account check` finds, as "KIND: MESSAGE".
    static QString problemsOf(const QString& account)
    {
        QStringList problems;
        for (const QJsonValue finding : json({"account", "check", account}, 3).toArray()) {
            if (finding["severity"] == "critical" && !finding["advice"].isNull()) {
                problems << finding["kind"].toString() + ": " + finding["message"].toString();
            }
        }
        return problems.join('\n');
    }

    // It is refused before OpenTofu is asked for a plan, so no provider is needed.
    QString refusalOf(const QStringList& inputs, int exitCode)
    {
        QStringList words{"create", "c",           "--provider", "ovh",  "--account",
                          "prod",   "--requester", "r",          "--yes"};
        for (const QString& input : inputs) {
            words << "--var" << input;
        }
        return must(words, exitCode);
    }

    QString addInstance(const QString& name, const QString& status)
    {
        cloud().steer("add", QJsonObject{{"kind", "instance"},
                                         {"name", name},
                                         {"region", "GRA11"},
                                         {"flavor", "b3-8"},
                                         {"image", "i"},
                                         {"key", "k"},
                                         {"address", "10.0.0.60"}});
        QString id = cloud().idOf("instance", name);
        cloud().steer("status", QJsonObject{{"id", id}, {"status", status}});
        return id;
    }

    cloud::Switched bringTo(cloud::Instance::Power goal, const QStringList& ids)
    {
        Progress unheard;
        return cloud::requireApi(m_box.services().vault(), "ovh", "prod", unheard)
            ->bringInstancesTo(goal, ids, std::chrono::milliseconds(10));
    }

private Q_SLOTS:
    void init()
    {
        m_cloud.emplace(m_box);
        cloud().addAccount("prod");
    }

    void aSoundAccountPassesAndItsKeysShowNowhere()
    {
        QCOMPARE(each(json({"account", "check", "prod"}), "severity"), QStringList(5, "ok"));
        const Output verbose = cli({"--verbose", "cloud", "flavors", "prod", "--region", "GRA11"});
        VERIFY_HAS(verbose.err, "/flavor");
        QVERIFY(!(verbose.out + verbose.err).contains("stand-in-"));
    }

    void eachWrongKeyIsNamed()
    {
        for (const auto& [line, expected] :
             {std::pair{"OVH_APPLICATION_KEY=x", "keys: OVH does not know the account's application key"},
              {"OVH_APPLICATION_SECRET=x", "keys: The account's application secret is wrong"},
              {"OVH_CONSUMER_KEY=x", "keys: OVH does not know the account's consumer key"},
              {"OVH_CLOUD_PROJECT_SERVICE=x", "project: OVH has no project x"},
              {"OVH_ENDPOINT=http://127.0.0.1:1/1.0", "keys: OVH's API does not answer"}}) {
            cloud().addAccount("wrong", {line});
            VERIFY_HAS(problemsOf("wrong"), expected);
        }
        cloud().addAccount("wrong", {"OVH_ENDPOINT=ovh-ue"});
        VERIFY_HAS(must({"account", "check", "wrong"}, 2), "Did you mean ovh-eu?");
        must({"account", "remove", "wrong", "--yes"});
        cloud().set({{"expired", true}});
        VERIFY_HAS(problemsOf("prod"), "has expired");
    }

    void aMissingRightOrVrackIsNamedBeforeAnythingIsOrdered()
    {
        cloud().set({{"vrack", false}});
        QCOMPARE(problemsOf("prod"), "vrack: The project has no vRack.");
        VERIFY_HAS(refusalOf({"region=GRA11"}, 1), "Add the project to a vRack");
        const QJsonArray rules{QJsonObject{{"method", "GET"}, {"path", "/*"}},
                               QJsonObject{{"method", "POST"}, {"path", "/cloud/*"}}};
        cloud().set({{"vrack", true}, {"rules", rules}});
        QCOMPARE(problemsOf("prod"), "rights: The account's keys lack a right.");
        VERIFY_HAS(refusalOf({"region=GRA11"}, 1), "may not DELETE");
        QCOMPARE(json({"list"}).toArray().size(), 0);
    }

    void anAccountThatCannotMakeTheHeadsCredentialIsNamedBeforeAnythingIsOrdered()
    {
        QJsonArray rules{QJsonObject{{"method", "GET"}, {"path", "/*"}}};
        for (const char* method : {"POST", "PUT", "DELETE"}) {
            rules << QJsonObject{{"method", method}, {"path", "/cloud/*"}};
        }
        cloud().set({{"rules", rules}});
        VERIFY_HAS(must({"account", "check", "prod"}), "may not make the credential");
        VERIFY_HAS(refusalOf({"region=GRA11", "compute_always_on=0"}, 2), "lack POST /me/api/oauth2/client");
        QCOMPARE(cloud().resources(), QStringList());
    }

    void aClockThatIsOffIsAllowedForAndSaid()
    {
        cloud().set({{"clock_offset", 3600}});
        VERIFY_HAS(each(json({"account", "check", "prod"}), "message").last(), "min behind");
    }

    void aBusyOrFailingApiIsTriedAgainAndThenNamed()
    {
        const QStringList regions{"cloud", "regions", "prod"};
        cloud().fail({{"call", "/region$"}, {"status", 429}, {"times", 2}});
        QCOMPARE(each(json(regions), "name"), QStringList({"BHS5", "EU-WEST-PAR", "GRA11", "SBG5"}));
        cloud().fail({{"call", "/region$"}, {"status", 429}, {"times", 99}});
        VERIFY_HAS(must(regions, 1), "limiting this account's requests");
        cloud().fail({{"call", "/region$"}, {"status", 503}, {"times", 99}});
        VERIFY_HAS(must(regions, 1), "OVH's API is failing");
    }

    void flavorsAndImagesAreListed()
    {
        const QStringList flavors{"cloud", "flavors", "prod", "--region", "GRA11"};
        const QJsonObject gpu{{"name", "l4-90"},  {"vcpus", 22},    {"memory_mb", 92160},
                              {"gpus", 1},        {"available", 1}, {"price_per_hour", 0.75},
                              {"currency", "EUR"}};
        QCOMPARE(json(flavors)[3].toObject(), gpu);
        QCOMPARE(each(json({"cloud", "images", "prod", "--region", "GRA11"}), "name"),
                 QStringList({"Debian 13", "Ubuntu 24.04"}));
        VERIFY_HAS(must({"cloud", "flavors", "prod", "--region", "GRA1"}, 2), "Did you mean GRA11?");

        cloud().fail({{"call", "catalog"}, {"status", 404}});
        const Output unpriced = cli(flavors);
        VERIFY_HAS(unpriced.err, "Prices and GPUs are not known");
        VERIFY_HAS(unpriced.out, "l4-90\t22");
    }

    void whatTheProjectCannotHaveIsRefused()
    {
        VERIFY_HAS(refusalOf({"region=PARIS"}, 2), "It has: BHS5, EU-WEST-PAR, GRA11, SBG5.");
        VERIFY_HAS(refusalOf({"region=GRA11", "compute_flavor=b3-9"}, 2), "Did you mean b3-8?");
        // Each flavor's own quota allows this one, and the cores that they share do not.
        VERIFY_HAS(
            refusalOf({"region=GRA11", "head_flavor=l4-90", "compute_flavor=b3-128", "compute_node_count=1"},
                      2),
            "needs 54 more vCPUs, and 34 are left");
        VERIFY_HAS(refusalOf({"region=EU-WEST-LZ-BRU-A"}, 2), "no region \"EU-WEST-LZ-BRU-A\" for a cluster");
        VERIFY_HAS(refusalOf({"region=GRA11", "node_groups={gpu={count=2,flavor=\"l4-90\"}}"}, 2),
                   "needs 50 more vCPUs");
        VERIFY_HAS(refusalOf({"region=GRA11", "node_groups={gpu={count=1,flavor=\"l4-9\"}}"}, 2),
                   "Did you mean l4-90?");
        VERIFY_HAS(refusalOf({"region=GRA11", "home_size_gb=11000"}, 2), "needs 11,000 more GB of volumes");
        VERIFY_HAS(refusalOf({"region=GRA11", "image=Ubuntu 22.04"}, 2), "Slurm 22.05 or later");
        VERIFY_HAS(refusalOf({"region=GRA11", "image=Rocky Linux 9"}, 2), "It needs apt");
        VERIFY_HAS(refusalOf({"region=GRA11", "node_groups={new={count=1,image=\"Debian 13\"}}"}, 2),
                   "does not suit the head's");
        cloud().set({{"max_gateways", 0}});
        VERIFY_HAS(refusalOf({"region=GRA11"}, 2), "needs 1 more gateways");
        QCOMPARE(cloud().resources(), QStringList());
    }

    void whatADeploymentHasAlreadyIsNotCountedTwice()
    {
        Progress unheard;
        const auto api = cloud::requireApi(m_box.services().vault(), "ovh", "prod", unheard);
        QJsonObject inputs{{"region", "GRA11"},
                           {"head_flavor", "b3-8"},
                           {"compute_flavor", "b3-128"},
                           {"compute_node_count", 1},
                           {"gateway_model", "s"}};
        cloud().steer("add", QJsonObject{{"kind", "instance"},
                                         {"name", QString("x-%1-compute-1").arg(uuid)},
                                         {"region", "GRA11"},
                                         {"flavor", "b3-128"},
                                         {"image", "i"},
                                         {"key", "k"},
                                         {"address", "10.0.0.60"}});
        store::ClusterSpec spec = store::ClusterSpec::ofInputs(inputs);
        api->requireRoomFor(spec, uuid);
        QCOMPARE(errorOf([&] { api->requireRoomFor(spec, "another"); }).field(), "compute_node_count");
    }

    void thePriceHasEachGroupTheDisksTheVolumeAndTheRegionsOwnPlans()
    {
        Warnings warnings;
        const auto api = cloud::requireApi(m_box.services().vault(), "ovh", "prod", warnings);
        store::ClusterSpec spec{.region = "GRA11",
                                .head = {"h", "b3-8"},
                                .groups = {{.flavor = "l4-90", .nodes = {"a", "b"}},
                                           {.flavor = "gone", .pricePerHour = 3, .nodes = {"c"}}},
                                .homeSizeGb = 100};
        const double fixed = 0.003 + 0.002 + 100 * 0.0001;
        const double disk = 50 * 0.0002;
        QCOMPARE(api->pricesFor(spec, {{"gateway_model", "s"}}).totalFor(spec).stopped, fixed);
        QCOMPARE(api->pricesFor(spec, {{"gateway_model", "s"}}).totalFor(spec).running,
                 fixed + 0.05 + disk + 2 * 0.75 + 3);
        spec.region = "EU-WEST-PAR";
        QCOMPARE(api->pricesFor(spec, {{"gateway_model", "s"}}).totalFor(spec).running,
                 fixed + 2 * (0.05 + 2 * 0.75) + disk + 3);
        QCOMPARE(warnings.texts, QStringList());

        QCOMPARE(api->pricesFor(spec, {}).totalFor(spec).stopped, fixed - 0.003);
        VERIFY_HAS(warnings.texts.join(' '), "leaves out the ovh_cloud_project_gateway");
    }

    void aKeptHomeIsListedWithItsPriceAndIsNoLeftover()
    {
        cloud().steer("add", QJsonObject{{"kind", "volume"},
                                         {"name", QString("kept-home lab ") + uuid},
                                         {"region", "GRA11"},
                                         {"size", 200},
                                         {"type", "CLASSIC"}});
        const QJsonValue home = json({"home", "list"})[0];
        QVERIFY(home["name"] == "lab" && home["provider"] == "ovh" && home["size_gb"] == 200);
        QCOMPARE(home["per_month"].toDouble(), 14.6);
        QCOMPARE(json({"cloud", "leftovers", "prod"}), QJsonArray());
        VERIFY_HAS(must({"create", "c", "--home-from", "lab", "--var", "region=SBG5", "--yes"}, 2),
                   "cannot move");
        cloud().set({{"max_gigabytes", 250}});
        VERIFY_HAS(must({"create", "c", "--home-from", "lab", "--requester", "r", "--var", "home_size_gb=300",
                         "--yes"},
                        2),
                   "needs 100 more GB of volumes, and 50 are left");
        VERIFY_HAS(must({"home", "delete", "lab", "--yes"}, 2), "--consent destroy-cloud");

        cloud().fail({{"call", "volume$"}, {"status", 403}});
        VERIFY_HAS(must({"home", "list"}, 1), "prod could not be asked");
        must({"home", "delete", "lab", "--yes", "--consent", "destroy-cloud"});
        QCOMPARE(cloud().resources(), QStringList());
    }

    void anInstanceInErrorKeepsNoOtherRunning()
    {
        const QStringList ids{addInstance("broken", "ERROR"), addInstance("sound", "ACTIVE"), "gone"};
        const cloud::Switched switched = bringTo(cloud::Instance::Power::Off, ids);
        QCOMPARE(switched.stuck, QStringList("broken has the status ERROR."));
        QCOMPARE(switched.deleted, QStringList("gone"));
        QCOMPARE(cloud().bill(), QStringList("instance"));
    }

    void aStartThatIsRefusedOrDroppedIsOrderedAgain()
    {
        using enum cloud::Instance::Power;
        const QString id = addInstance("node", "SHELVED_OFFLOADED");
        cloud().fail({{"call", "/unshelve$"}, {"status", 409}, {"times", 9}});
        cloud().set({{"starts_without_host", 2}});
        QCOMPARE(bringTo(On, {id}).stuck, QStringList());
        QCOMPARE(cloud().bill(), QStringList("instance"));

        QCOMPARE(bringTo(Off, {id}).stuck, QStringList());
        cloud().set({{"starts_without_host", 99}});
        VERIFY_HAS(bringTo(On, {id}).stuck.join(' '), "no capacity");
        QCOMPARE(cloud().bill(), QStringList());
    }

    void leftoversGoOnlyOnConsentAndNothingElseDoes()
    {
        const auto add = [&](const QString& name) {
            cloud().steer("add",
                          QJsonObject{{"kind", "ssh_key"}, {"name", name}, {"region", ""}, {"key", "k"}});
        };
        add("my laptop");
        const QStringList leftovers{"cloud", "leftovers", "prod"};
        QCOMPARE(json(leftovers).toArray().size(), 0);
        add(QString("simpl-") + uuid);
        QCOMPARE(each(json(leftovers, 3), "deployment_id"), QStringList(uuid));
        VERIFY_HAS(must(leftovers + QStringList{"--delete", "--yes"}, 2), "may be a colleague's");
        QCOMPARE(cloud().resources().size(), 2);
        must(leftovers + QStringList{"--delete", "--consent", "delete-leftovers"});
        QCOMPARE(cloud().resources(), QStringList("ssh_key my laptop"));
        QCOMPARE(each(json({"log"}), "operation").first(), "cloud leftovers");
    }

    void anAttachedClustersCostIsUnknownAndNotZero()
    {
        m_box.services().store.add({.name = "uni", .provider = "attached"});
        const QJsonValue cost = json({"cost", "--all"})[0];
        QVERIFY(cost["name"] == "uni" && cost["per_hour"].isNull());
    }
};

SUITE(OvhApiTest, "ovh_api")

} // namespace hpcdeck

#include "ovh_api_test.moc"
