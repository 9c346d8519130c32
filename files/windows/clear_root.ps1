# ROOT PATH... Deletes these paths, in order; one with a drive is outside the root. One that ends in a slash goes only
# if it is empty, and so does the root itself. A link or a junction is deleted, and never followed.
$root, $paths = $args

function Test-Link([IO.FileSystemInfo] $Entry) { $Entry.Attributes.HasFlag([IO.FileAttributes]::ReparsePoint) }

function Remove-Tree([IO.FileSystemInfo] $Entry) {
    if (-not (Test-Link $Entry)) {
        if ($Entry -is [IO.DirectoryInfo]) { foreach ($child in $Entry.GetFileSystemInfos()) { Remove-Tree $child } }
        if ($Entry.Attributes.HasFlag([IO.FileAttributes]::ReadOnly)) { $Entry.Attributes = 'Normal' }
    }
    $Entry.Delete()
}

function Remove-IfEmpty([IO.DirectoryInfo] $Folder) {
    if ($Folder.Exists -and -not (Test-Link $Folder) -and -not $Folder.GetFileSystemInfos()) { $Folder.Delete() }
}

function Assert-NoLinkAbove([string] $Path) {
    while ($Path = $Path -replace '/?[^/]+/?$') {
        $folder = [IO.DirectoryInfo] "$root\$Path"
        if ($folder.Exists -and (Test-Link $folder)) { throw "$($folder.FullName) has become a link, so labrig will not delete through it" }
    }
}

foreach ($path in $paths) {
    $isOutside = $path -match '^[A-Za-z]:'
    if (-not $isOutside) { Assert-NoLinkAbove $path }
    # The prefix lifts the limit on a path's length.
    $full = '\\?\' + $(if ($isOutside) { $path } else { "$root\$path" }).Replace('/', '\').TrimEnd('\')
    if ($path.EndsWith('/')) { Remove-IfEmpty $full }
    elseif ([IO.Directory]::Exists($full)) { Remove-Tree ([IO.DirectoryInfo] $full) }
    elseif ([IO.File]::Exists($full)) { Remove-Tree ([IO.FileInfo] $full) }
}
Remove-IfEmpty $root
