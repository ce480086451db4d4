#include "descriptor_names.h"

#include <errno.h>
#include <netinet/in.h>

struct socket_call_name get_descriptor_call_name(int fd, enum source source, bool is_outgoing)
{
    struct sockaddr_in6 address = {}; /* its port is at the offset of an IPv4 address's */
    socklen_t size = sizeof address;
    is_outgoing = (is_outgoing || source == SOURCE_WATCH) &&
                  getpeername(fd, (struct sockaddr *)&address, &size) == 0;
    if (!is_outgoing && getsockname(fd, (struct sockaddr *)&address, &size) != 0 &&
        errno == ENOTSOCK)
        return (struct socket_call_name){"read on a pipe or device"};
    bool has_port = address.sin6_family == AF_INET || address.sin6_family == AF_INET6;
    return format_socket_call_name(source == SOURCE_ACCEPT, is_outgoing,
                                   has_port ? ntohs(address.sin6_port) : 0);
}
