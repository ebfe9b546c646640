import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node. Anyone may write in /lake, and only the superuser elsewhere. Arguments: FOLDER PORT. */
public final class Hdfs {
    public static void main(String[] arguments) {
        Requests.serve(() -> {
            var configuration = new Configuration();
            configuration.setBoolean("dfs.namenode.edits.noeditlogchannelflush", true);
            var files = new MiniDFSCluster.Builder(configuration, new File(arguments[0]))
                    .nameNodePort(Integer.parseInt(arguments[1]))
                    .build()
                    .getFileSystem();
            files.mkdirs(new Path("/lake"));
            files.setPermission(new Path("/lake"), new FsPermission((short) 0777));
            return (action, request) -> files.mkdirs(new Path(Requests.text(request, "path")));
        });
    }
}
