# Prints @missing if there is no such folder, and otherwise the accounts that may change it and are not administrators.
param([string] $Folder)

if ([IO.Directory]::Exists($Folder)) { Get-OtherWriters $Folder } else { '@missing' }
