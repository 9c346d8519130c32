# VERB MARK PATH... For Jupyter kernels. The verbs are those of linux/published.sh.
$verb, $mark, $paths = $args

foreach ($path in $paths) {
    $entry = if ($path.EndsWith('/')) { [IO.DirectoryInfo] $path.TrimEnd('/') } else { [IO.FileInfo] $path }
    if (-not $entry.Exists -or $entry.Attributes.HasFlag([IO.FileAttributes]::ReparsePoint)) { continue }
    if ($entry -is [IO.DirectoryInfo]) {
        if ($verb -eq 'remove' -and -not $entry.GetFileSystemInfos()) { $entry.Delete() }
    } elseif ([IO.File]::ReadAllText($path).Contains($mark)) {
        if ($verb -eq 'remove') { $entry.Delete() } else { $path }
    }
}
