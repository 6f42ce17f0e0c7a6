from two_hosts import *
from mpis import *
import subprocess
for n in [n for n in dir() if n.startswith("test_")]: del globals()[n]
@pytest.mark.parametrize("pre",[[],[PRUN,"-t"]],ids=["plain","prun"])
@pytest.mark.parametrize("mpi",[CONDA[0],DEBIAN["mpich"]],ids=str)
def test_x(cluster,mpi,pre):
    r=cluster.remote_shell
    w=["-launcher","rsh","-launcher-exec",r,"-hosts","node1:2,node2"]
    env={**mpi.variables,"UCX_TLS":"self,tcp"}
    print(mpi,pre,[run(*cluster.head,"timeout",6,mpi.launcher[0],*w,"-n",3,*pre,mpi.build("exchanges.c"),env=env).returncode for _ in range(8)])
