#pragma once

#include "tests/support/cloud_stand_in.h"

// For the suites that take a catalog entry through its life, as the cluster c with the account prod.
namespace hpcdeck {

// From now on every host name leads to the stand-in, and the programs that the tests install are on the PATH.
void enterWorldOf(const CloudStandIn& cloud, const Sandbox& box);
// Lets git find GitHub's repositories in the folder that HPCDECK_TEST_SOURCES names. Throws where it names
// none.
void useLocalSources();
void addGoogleAccount(const CloudStandIn& cloud, const Sandbox& box, const QString& name = "prod");
// Both that an entry on AKS takes.
void addAksAccounts(const CloudStandIn& cloud, const Sandbox& box);
// As the admin of the stand-in for Azure.
QString kubectl(const Sandbox& box, const QStringList& arguments);
// cert-manager, the blob driver, and the label of the nodes.
void prepareAks(const Sandbox& box);

QStringList createFrom(const QString& module, const QString& valuesFile, const QStringList& inputs = {});
// Runs hpcdeck until the condition holds. SIGKILL then goes to OpenTofu, and SIGINT to hpcdeck.
void interrupt(const QStringList& arguments, const std::function<bool()>& isReached, int signal,
               const CloudStandIn& cloud, const Sandbox& box);
// The first such call is carried out, and OpenTofu is killed before its answer.
void killAtCall(const QStringList& arguments, const QString& call, const CloudStandIn& cloud,
                const Sandbox& box);
// The files in hpcdeck's home that hold it in clear.
QStringList filesWith(const QByteArray& secret, const Sandbox& box);

} // namespace hpcdeck
