# Makes the install root, which all may read and only administrators change.
# A new folder at the top of a drive would inherit the right of every user to change it.
param([string] $Root)

function Protect-Folder([string] $Folder) {
    $parent = [IO.Path]::GetDirectoryName($Folder)
    if ($parent -and -not [IO.Directory]::Exists($parent)) { Protect-Folder $parent }
    $null = [IO.Directory]::CreateDirectory($Folder)
    $acl = Get-Acl -LiteralPath $Folder
    $acl.SetSecurityDescriptorSddlForm('O:BAD:P(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)(A;OICI;FRFX;;;BU)', 'Access, Owner')
    Set-Acl -LiteralPath $Folder -AclObject $acl
    if ([IO.Directory]::GetFileSystemEntries($Folder)) { throw "somebody put files in $Folder before it was protected; move them away and deploy again" }
}

Protect-Folder $Root
if ($writers = Get-OtherWriters $Root) { throw "$writers can still write in $Root; check that the drive uses NTFS" }
