#pragma once

#include <QString>

namespace hpcdeck {

// Listing 10,000 entries with their metadata, against a loop over the `vault` program.
void benchVault();
// Creating a three-node cluster; and a renewal, against a bare plan and apply of the same change.
void benchLife();
// A new admin's key on 32 nodes, against a script of tofu and ssh.
void benchKeys();

} // namespace hpcdeck
