// FFTW-MPI does not say how long it communicates. MPI's profiling interface lets a program stand in for any
// call.

#include <mpi.h>

#include "mpi/team.hpp"

namespace clgauge::mpi {
namespace {

Seconds spent{0};

template <class... Arguments>
int timed(int (*call)(Arguments...), std::type_identity_t<Arguments>... arguments) {
  const Stopwatch calling;
  const int code = call(arguments...);
  spent += calling.elapsed();
  return code;
}

}  // namespace

Seconds communication_time() { return spent; }

}  // namespace clgauge::mpi

using clgauge::mpi::timed;

int MPI_Barrier(MPI_Comm team) { return timed(PMPI_Barrier, team); }

int MPI_Send(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm team) {
  return timed(PMPI_Send, from, count, type, peer, tag, team);
}

int MPI_Recv(void* to, int count, MPI_Datatype type, int peer, int tag, MPI_Comm team, MPI_Status* status) {
  return timed(PMPI_Recv, to, count, type, peer, tag, team, status);
}

int MPI_Sendrecv(const void* from, int sent, MPI_Datatype sent_type, int receiver, int sent_tag, void* to,
                 int count, MPI_Datatype type, int sender, int tag, MPI_Comm team, MPI_Status* status) {
  return timed(PMPI_Sendrecv, from, sent, sent_type, receiver, sent_tag, to, count, type, sender, tag, team,
               status);
}

int MPI_Reduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, int root,
               MPI_Comm team) {
  return timed(PMPI_Reduce, from, to, count, type, operation, root, team);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int count, MPI_Datatype type,
                 MPI_Comm team) {
  return timed(PMPI_Alltoall, from, sent, sent_type, to, count, type, team);
}

int MPI_Alltoallv(const void* from, const int sent[], const int sent_at[], MPI_Datatype sent_type, void* to,
                  const int counts[], const int at[], MPI_Datatype type, MPI_Comm team) {
  return timed(PMPI_Alltoallv, from, sent, sent_at, sent_type, to, counts, at, type, team);
}

int MPI_Scatterv(const void* from, const int sent[], const int sent_at[], MPI_Datatype sent_type, void* to,
                 int count, MPI_Datatype type, int root, MPI_Comm team) {
  return timed(PMPI_Scatterv, from, sent, sent_at, sent_type, to, count, type, root, team);
}

int MPI_Gatherv(const void* from, int sent, MPI_Datatype sent_type, void* to, const int counts[],
                const int at[], MPI_Datatype type, int root, MPI_Comm team) {
  return timed(PMPI_Gatherv, from, sent, sent_type, to, counts, at, type, root, team);
}
