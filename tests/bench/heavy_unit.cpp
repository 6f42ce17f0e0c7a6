// Much debug information, and time in many of its functions. The bench links many copies of it.
#include <map>
#include <regex>
#include <sstream>
#include <string>

extern "C" long heavy_unit()
{
    std::map<std::string, long> counts;
    for (int round = 0; round < 300; round++) {
        std::ostringstream text;
        text << "step " << round << " of 300";
        std::string line = text.str();
        std::regex word("[a-z]+|[0-9]{1,3}");
        for (std::sregex_iterator at(line.begin(), line.end(), word), end; at != end; ++at)
            counts[at->str()]++;
    }
    return static_cast<long>(counts.size());
}
