#pragma once

namespace hpcdeck {

// Importing 200 users, against adding one; and a tree of 5,000 associations, against sshare over ssh.
void benchPeople();

} // namespace hpcdeck
